package server

import (
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"snip/shared/http/httpx"
)

// proxyTrust says which proxies to believe about a client's address and country.
type proxyTrust struct {
	proxies       []netip.Prefix
	countryHeader string
	warning       *sync.Once // of a proxy that is not trusted
}

func (t proxyTrust) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(t.proxies, func(p netip.Prefix) bool { return p.Contains(address) })
}

// resolveClient sets the request's address to the client's: the last hop that is not a trusted proxy.
// Entries to the left of that one are the client's to make up.
func (t proxyTrust) resolveClient(r *http.Request) {
	forwarded := r.Header["X-Forwarded-For"]
	if len(t.proxies) == 0 || !t.trusts(httpx.Address(r)) {
		delete(r.Header, t.countryHeader)
		if forwarded != nil {
			t.warning.Do(func() {
				slog.Warn("X-Forwarded-For came from a peer that is not trusted, and is ignored; if that is your proxy, name it in --trusted-proxies, or all visitors share its limits")
			})
		}
		return
	}
	for _, hop := range slices.Backward(strings.Split(strings.Join(forwarded, ","), ",")) {
		address := parseHop(hop)
		if !address.IsValid() {
			return
		}
		if r.RemoteAddr = address.String(); !t.trusts(address) {
			return
		}
	}
}

// parseHop also reads an IPv6 address in brackets with no port, as some proxies write it.
func parseHop(hop string) netip.Addr {
	if hop = strings.TrimSpace(hop); strings.HasPrefix(hop, "[") && strings.HasSuffix(hop, "]") {
		hop = hop[1 : len(hop)-1]
	}
	return httpx.ParseAddress(hop)
}

// country is for a request that has been through resolveClient.
func (t proxyTrust) country(r *http.Request) string { return first(r.Header[t.countryHeader]) }
