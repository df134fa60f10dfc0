package disk

import (
	"context"
	"crypto/hmac"
	"encoding/hex"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"snip/shared/domain/fault"
	"snip/shared/storage/blob"
)

// Prefix is the path of the URLs that the Store signs.
const Prefix = "/-/blob/"

// DownloadURL implements blob.Store.
func (s *Store) DownloadURL(_ context.Context, name string, headers blob.DownloadHeaders, ttl time.Duration) (string, error) {
	return s.sign(http.MethodGet, name, ttl, url.Values{"type": {headers.ContentType}, "disposition": {headers.ContentDisposition}}), nil
}

// PartRequest implements blob.Store.
func (s *Store) PartRequest(_ context.Context, u blob.Upload, number int, ttl time.Duration) (blob.SignedRequest, error) {
	query := url.Values{"part": {strconv.Itoa(number)}, "length": {strconv.FormatInt(u.PartLength(number), 10)}}
	return blob.SignedRequest{URL: s.sign(http.MethodPut, u.Name, ttl, query), Headers: map[string]string{}}, nil
}

func (s *Store) sign(method, name string, ttl time.Duration, query url.Values) string {
	query.Set("expires", strconv.FormatInt(time.Now().Add(ttl).Unix(), 10))
	return s.baseURL + Prefix + name + "?" + query.Encode() + "&signature=" + s.signature(method, name, query)
}

func (s *Store) signature(method, name string, query url.Values) string {
	return hex.EncodeToString(mac(s.urlKey, method+" "+url.PathEscape(name)+"?"+query.Encode()))
}

// Grant is what a signed URL allows: a download with these headers, or the upload of one part.
type Grant struct {
	Name string
	blob.DownloadHeaders
	Part   int
	Length int64
}

// Verify checks that the Store signed this URL for this method, and that it has not expired.
func (s *Store) Verify(method string, u *url.URL) (Grant, error) {
	name, query := strings.TrimPrefix(u.Path, Prefix), u.Query()
	given := query.Get("signature")
	query.Del("signature")
	if !hmac.Equal([]byte(given), []byte(s.signature(method, name, query))) {
		return Grant{}, fault.New(fault.Forbidden, "this URL's signature is wrong; use it exactly as it was given, with the method that it is for")
	}
	number := func(name string) int64 {
		n, _ := strconv.ParseInt(query.Get(name), 10, 64) // sign wrote it, or left it out
		return n
	}
	if time.Now().Unix() > number("expires") {
		return Grant{}, fault.New(fault.Forbidden, "this URL has expired; ask for a new one")
	}
	headers := blob.DownloadHeaders{ContentType: query.Get("type"), ContentDisposition: query.Get("disposition")}
	return Grant{name, headers, int(number("part")), number("length")}, nil
}
