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

// Credentials is a request before anything is known of its sender.
type Credentials struct {
	Secret string // a key or an item token; empty for none
	// FromCookie marks a credential that a browser sent by itself. One that is no longer valid counts as none.
	FromCookie bool
	Address    netip.Addr
	Item       string // the name in the request's path, if any
	Ref        string // of the one item that the sender means by that name, if they say
	Write      bool   // whether it counts against an anonymous caller's rate
}

// Caller is the sender of a request, whose credential, if any, is valid.
type Caller struct {
	User     string // empty without a key
	Tier     Tier
	KeyID    string
	KeyHash  string
	TokenUID uint64 // the incarnation of the item whose token was given, or 0
	Address  netip.Addr
	Ref      string // as in Attempt
	// SignedOut marks a browser whose cookie holds a key that is no longer valid.
	SignedOut bool
}

// Expects reports whether the item is the one that the caller asked for, and not another that has its name now.
func (c Caller) Expects(it *item.Item) bool {
	return c.Ref == "" || c.TokenUID == it.UID || c.Ref == it.Ref()
}

// HasCredential reports whether the caller gave a key or a token.
func (c Caller) HasCredential() bool { return c.User != "" || c.TokenUID != 0 }

// Network names the caller's address for limits. One IPv6 customer has a whole /64.
func (c Caller) Network() string {
	if c.Address.Is6() {
		return netip.PrefixFrom(c.Address, 64).Masked().String()
	}
	return c.Address.String()
}

// CanAdminister reports whether the caller may delete the item, and decide how long it lives and who may open or edit it.
func (c Caller) CanAdminister(it *item.Item) bool {
	return c.Tier == Admin || c.User != "" && c.User == it.Owner || c.TokenUID != 0 && c.TokenUID == it.UID
}

// CanEdit reports whether the caller may change the item, and read it past its gates.
func (c Caller) CanEdit(it *item.Item) bool {
	return c.CanAdminister(it) || slices.Contains(it.Editors, c.User)
}

// CanRead reports whether the caller is among those whom a private item admits.
func (c Caller) CanRead(it *item.Item) bool {
	return !it.Private || c.CanEdit(it) || slices.Contains(it.Readers, c.User)
}

// CanReuseName reports whether the caller may use the name that an ended item, or nil, leaves behind.
func (c Caller) CanReuseName(ended *item.Item) bool {
	return ended == nil || ended.Owner == "" || ended.Owner == c.User || c.Tier == Admin
}

// Deny returns the error for a caller who lacks a right. rule says to people who has it,
// and credential names to programs what would show that.
func (c Caller) Deny(rule, credential string) error {
	switch {
	case c.User != "":
		return fault.New(fault.Forbidden, "%s", rule).WithHint("this needs %s, and the key that was given is %s's", credential, c.User)
	case c.TokenUID != 0:
		return fault.New(fault.Forbidden, "%s", rule).WithHint("this needs %s, and the token that was given is not one", credential)
	}
	return fault.New(fault.Unauthenticated, "%s", rule).WithHint("send %s as \"Authorization: Bearer …\"", credential)
}

// RequireUser refuses a caller who has no key.
func (c Caller) RequireUser() error {
	if c.User == "" {
		return c.Deny("only a signed-in user can do this", "a key")
	}
	return nil
}

// RequireAdmin refuses a caller who is not an admin.
func (c Caller) RequireAdmin() error {
	if c.Tier != Admin {
		return c.Deny("only an admin can do this", "an admin key")
	}
	return nil
}
