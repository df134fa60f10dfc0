package httpx

import (
	"context"
	"net/http"
	"net/netip"
	"strings"

	"snip/shared/budget"
	"snip/shared/domain/access"
	"snip/shared/format/apitypes"
)

// KeyCookie holds the key of a browser that has signed in.
const KeyCookie = "snip_key"

// Identifier is the rule that turns an attempt into a caller.
type Identifier interface {
	Identify(context.Context, access.Attempt) (access.Caller, error)
}

// CallerHandler is a Handler that is told who is calling.
type CallerHandler func(http.ResponseWriter, *http.Request, access.Caller) error

// Identified runs h once the caller is known and within their rate.
func Identified(id Identifier, h CallerHandler) Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		caller, err := id.Identify(r.Context(), AttemptOf(r))
		if err != nil {
			return err
		}
		budget.ChargeTo(r.Context(), caller.User)
		return h(w, r, caller)
	}
}

var sameOrigin http.CrossOriginProtection

// AttemptOf reads a request's credential and address. The cookie counts for
// nothing on a change that another site asked for.
func AttemptOf(r *http.Request) access.Attempt {
	a := access.Attempt{Address: Address(r), Item: r.PathValue("id"), Write: r.Method != http.MethodGet && r.Method != http.MethodHead}
	if ref := r.Header[apitypes.HeaderRef]; ref != nil {
		a.Ref = ref[0]
	}
	if authorization := r.Header["Authorization"]; authorization != nil {
		// Any other scheme stays whole and is unknown, rather than passing as anonymous.
		a.Credential = authorization[0]
		if scheme, credential, _ := strings.Cut(a.Credential, " "); strings.EqualFold(scheme, "Bearer") && credential != "" {
			a.Credential = strings.TrimSpace(credential)
		}
	} else if cookie, err := r.Cookie(KeyCookie); err == nil && sameOrigin.Check(r) == nil {
		a.Credential, a.Ambient = cookie.Value, true
	}
	return a
}

// Address returns the client's address, which is invalid if the host knows none.
func Address(r *http.Request) netip.Addr { return ParseAddress(r.RemoteAddr) }

// ParseAddress reads an address with or without a port, and returns an invalid one for anything else.
func ParseAddress(text string) netip.Addr {
	withPort, err := netip.ParseAddrPort(text)
	address := withPort.Addr()
	if err != nil {
		address, _ = netip.ParseAddr(text)
	}
	return address.Unmap().WithZone("")
}
