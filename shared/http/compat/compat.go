// Package compat speaks other services' protocols, so that their clients work against snip.
//
// Each is a translation onto the service's rules. It ignores unknown fields and keeps its own error shape,
// but a filter, or an option that limits who sees something or for how long, is honoured or rejected.
package compat

import (
	"maps"
	"net/http"

	"snip/shared/domain/access"
	"snip/shared/format/apitypes"
	"snip/shared/http/httpx"
	"snip/shared/service"
)

// Handlers returns the handlers of every protocol. raw is the handler of the route
// of that name, and may be nil in a function that serves no paste's bytes.
func Handlers(s *service.Services, raw httpx.Handler) httpx.Handlers {
	all := httpx.Handlers{}
	for _, p := range []protocol{hastebin{s, raw}, pastebin{s, raw}, transfer{s}, newShlink(s), newKutt(s), newBitly(s)} {
		maps.Copy(all, p.handlers().OnError(func(w http.ResponseWriter, r *http.Request, err error) error {
			return p.writeError(w, httpx.ProblemFor(w, r, err))
		}))
	}
	return all
}

// protocol is one service's routes, and the shape of its errors.
type protocol interface {
	handlers() httpx.Handlers
	writeError(w http.ResponseWriter, p apitypes.Problem) error
}

// withCredential returns the request as it would be with the key or token, if any, where snip expects it.
func withCredential(r *http.Request, credential string) *http.Request {
	if credential != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+credential)
	}
	return r
}

// byAPIKey identifies the caller by the header that Shlink and Kutt share.
func byAPIKey(s *service.Services, h httpx.CallerHandler) httpx.Handler {
	authenticated := httpx.Authenticated(s.Auth, h)
	return func(w http.ResponseWriter, r *http.Request) error {
		return authenticated(w, withCredential(r, r.Header.Get("X-Api-Key")))
	}
}

// requireKey is for the shorteners' creates. Their responses have no place
// for a token, so a link that was made without a key could never be changed.
func requireKey(h httpx.CallerHandler) httpx.CallerHandler {
	return func(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
		if err := caller.RequireUser(); err != nil {
			return err
		}
		return h(w, r, caller)
	}
}
