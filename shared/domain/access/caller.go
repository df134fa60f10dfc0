// Package access says who a caller is, and what that lets them do to an item.
package access

import (
	"net/netip"
	"slices"

	"snip/shared/domain/fault"
	"snip/shared/domain/item"
)

// Tier decides a caller's limits.
type Tier string

// The tiers. All but Anonymous belong to keys.
const (
	Anonymous Tier = "anonymous"
	Standard  Tier = "standard"
	Premium   Tier = "premium"
	Admin     Tier = "admin"
)

// Attempt is a request before anything is known of its sender.
type Attempt struct {
	Credential string // a key or an item token; empty for none
	// Ambient marks a credential that a browser sent by itself. One that is no longer valid counts as none.
	Ambient bool
	Address netip.Addr
	Item    string // the name in the request's path, if any
	Ref     string // of the one item that the sender means by that name, if they say
	Write   bool   // whether it counts against an anonymous caller's rate
}

// Caller is the sender of a request, whose credential, if any, is valid.
type Caller struct {
	User    string // empty without a key
	Tier    Tier
	KeyID   string
	KeyHash string
	Token   uint64 // the incarnation of the item whose token was given, or 0
	Address netip.Addr
	Ref     string // as in Attempt
	// SignedOut marks a browser whose cookie holds a key that is no longer valid.
	SignedOut bool
}

// Means reports whether the item is the one that the caller asked for, and not another that has its name now.
func (c Caller) Means(it *item.Item) bool {
	return c.Ref == "" || c.Token == it.Incarnation || c.Ref == it.Ref()
}

// HasCredential reports whether the caller gave a key or a token.
func (c Caller) HasCredential() bool { return c.User != "" || c.Token != 0 }

// Network names the caller's address for limits. One IPv6 customer has a whole /64.
func (c Caller) Network() string {
	if c.Address.Is6() {
		return netip.PrefixFrom(c.Address, 64).Masked().String()
	}
	return c.Address.String()
}

// Controls reports whether the caller may delete the item, and decide how long it lives and who may open or edit it.
func (c Caller) Controls(it *item.Item) bool {
	return c.Tier == Admin || c.User != "" && c.User == it.Owner || c.Token != 0 && c.Token == it.Incarnation
}

// CanEdit reports whether the caller may change the item, and read it past its gates.
func (c Caller) CanEdit(it *item.Item) bool {
	return c.Controls(it) || slices.Contains(it.Editors, c.User)
}

// CanRead reports whether the caller is among those whom a private item admits.
func (c Caller) CanRead(it *item.Item) bool {
	return !it.Private || c.CanEdit(it) || slices.Contains(it.Readers, c.User)
}

// MayTake reports whether the caller may use the name that an ended item, or nil, leaves behind.
func (c Caller) MayTake(ended *item.Item) bool {
	return ended == nil || ended.Owner == "" || ended.Owner == c.User || c.Tier == Admin
}

// Refuse returns the error for a caller who lacks a right. rule says to people who has it,
// and credential names to programs what would show that.
func (c Caller) Refuse(rule, credential string) error {
	switch {
	case c.User != "":
		return fault.New(fault.Forbidden, "%s", rule).WithHint("this needs %s, and the key that was given is %s's", credential, c.User)
	case c.Token != 0:
		return fault.New(fault.Forbidden, "%s", rule).WithHint("this needs %s, and the token that was given is not one", credential)
	}
	return fault.New(fault.Unauthenticated, "%s", rule).WithHint("send %s as \"Authorization: Bearer …\"", credential)
}

// NeedKey refuses a caller who has no key.
func (c Caller) NeedKey() error {
	if c.User == "" {
		return c.Refuse("only a signed-in user can do this", "a key")
	}
	return nil
}

// NeedAdmin refuses a caller who is not an admin.
func (c Caller) NeedAdmin() error {
	if c.Tier != Admin {
		return c.Refuse("only an admin can do this", "an admin key")
	}
	return nil
}
