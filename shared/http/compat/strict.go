package compat

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"snip/shared/domain/fault"
	"snip/shared/format/apitypes"
	"snip/shared/http/httpx"
)

// What a protocol lacks is rejected wherever ignoring it could do harm.

// protective matches the names that snip and its peers have for limits on who sees something, or for how long.
var protective = regexp.MustCompile(`(?i)passw|passphrase|secret|encrypt|priva|readers|paused|burn|expir|^ttl$|^starts$|valid.?(since|until)|max.?(view|visit|click|download)|(view|visit|click)s?.?limit`)

// checkUnknown lets a field that the protocol lacks pass, since clients send many, unless it asks for protection.
func checkUnknown(name string, value any) error {
	switch value {
	case nil, "", "0", "false", false, 0.0:
		return nil
	}
	if protective.MatchString(name) {
		return fault.New(fault.Invalid, "this protocol has no field %.80q, so it would protect nothing; use snip's own API", name)
	}
	return nil
}

// onlyFromBody rejects the options that snip's own routes take from a query or a header, and h would not read.
func onlyFromBody(h httpx.Handler) httpx.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		query, err := httpx.Query(r)
		if err != nil {
			return err
		}
		for name, values := range query {
			if err := checkUnknown(name, strings.Join(values, "")); err != nil {
				return err
			}
		}
		for _, name := range []string{apitypes.HeaderPassword, "X-Encrypt-Password", "Max-Days", "Max-Downloads"} {
			if r.Header[name] != nil {
				return fault.New(fault.Invalid, "this protocol has no header %s, so it would protect nothing; use snip's own API", name)
			}
		}
		return h(w, r)
	}
}

// listEntry is how a query names one value of a list: tags[], or tags[0] from PHP.
var listEntry = regexp.MustCompile(`\[\d*\]$`)

// readFilters returns a list's query, and rejects what it does not name, since a script may delete whatever
// a list returns. Names that end in [] take several values, however those are spelt.
func readFilters(r *http.Request, names ...string) (url.Values, error) {
	query, err := httpx.Query(r)
	filters := url.Values{}
	for name, values := range query {
		if list := listEntry.ReplaceAllString(name, "") + "[]"; slices.Contains(names, list) {
			name = list
		}
		filters[name] = append(filters[name], values...)
	}
	return filters, cmp.Or(err, httpx.CheckQuery(filters, names))
}

// oneOf rejects a parameter that has a value, and none of those allowed.
func oneOf(query url.Values, name string, allowed ...string) error {
	if value := query.Get(name); value != "" && !slices.Contains(allowed, value) {
		return fault.InField(name, "it must be %s", strings.Join(allowed, " or "))
	}
	return nil
}
