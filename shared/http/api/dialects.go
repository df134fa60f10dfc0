package api

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/domain/urls"
	"snip/shared/service/items"
)

// The raw routes also take the ways in which transfer.sh, 0x0.st and ix.io spell their options.

// setTransferOptions reads transfer.sh's headers.
func setTransferOptions(header http.Header, o *item.Options) error {
	for _, h := range []struct{ name, option, unit string }{
		{"Max-Days", "expires", "d"},
		{"Max-Downloads", "max_views", ""},
		{"X-Encrypt-Password", "password", ""},
	} {
		for _, value := range header[h.name] {
			if err := o.SetText(h.option, value+h.unit); err != nil {
				return fault.New(fault.Invalid, "the header %s sets %v", h.name, err)
			}
		}
	}
	return nil
}

// transferDeleteURL has the token in its query, which the CDN's logs leave out.
func transferDeleteURL(links urls.Builder, created items.Created) string {
	return links.Absolute("/-/transfer/" + url.PathEscape(created.Item.ID) + "?token=" + created.Token)
}

// ixOptions names the options among ix.io's fields, which go with the paste in f:1.
var ixOptions = map[string]string{"read:1": "max_views", "name:1": "name", "ext:1": "language"}

// secretField0x0 is the field with which 0x0.st is asked for a URL that cannot be guessed, as every paste's is here.
const secretField0x0 = "secret"

// parse0x0Expiry takes a bare number in expires as 0x0.st does: hours, or milliseconds since 1970.
func parse0x0Expiry(o *item.Options) {
	const earliestMilliseconds = 1e12 // in 2001, and far more hours than any lifetime
	n, err := strconv.ParseInt(strings.TrimSpace(string(o.Expires.Value)), 10, 64)
	switch {
	case err != nil:
	case n >= earliestMilliseconds:
		o.Expires = item.Set(item.At(time.UnixMilli(n).UTC()))
	default:
		o.Expires = item.Set(item.When(strconv.FormatInt(n, 10) + "h"))
	}
}
