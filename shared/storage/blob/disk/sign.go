package disk

import (
	"context"
	"crypto/hmac"
	"encoding/hex"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"snip/shared/domain/fault"
	"snip/shared/storage/blob"
)

// Prefix is the path under which the Store serves the URLs that it signs.
const Prefix = "/-/blob/"

// DownloadURL implements blob.Store.
func (s *Store) DownloadURL(_ context.Context, name string, as blob.DownloadHeaders, life time.Duration) (string, error) {
	return s.sign(http.MethodGet, name, life, url.Values{"type": {as.ContentType}, "disposition": {as.ContentDisposition}}), nil
}

// PartRequest implements blob.Store.
func (s *Store) PartRequest(_ context.Context, u blob.Upload, number int, life time.Duration) (blob.SignedRequest, error) {
	query := url.Values{"part": {strconv.Itoa(number)}, "length": {strconv.FormatInt(u.PartLength(number), 10)}}
	return blob.SignedRequest{URL: s.sign(http.MethodPut, u.Name, life, query), Headers: map[string]string{}}, nil
}

func (s *Store) sign(method, name string, life time.Duration, query url.Values) string {
	query.Set("expires", strconv.FormatInt(time.Now().Add(life).Unix(), 10))
	return s.baseURL + Prefix + name + "?" + query.Encode() + "&signature=" + s.signature(method, name, query)
}

func (s *Store) signature(method, name string, query url.Values) string {
	return hex.EncodeToString(mac(s.urlKey, method+" "+url.PathEscape(name)+"?"+query.Encode()))
}

// verify checks that sign made this query for this method and name, and that it is still good.
func (s *Store) verify(method, name string, query url.Values) error {
	given := query.Get("signature")
	query.Del("signature")
	if !hmac.Equal([]byte(given), []byte(s.signature(method, name, query))) {
		return fault.New(fault.Forbidden, "this URL's signature is wrong; use it exactly as it was given, with the method that it is for")
	}
	if time.Now().Unix() > signedNumber(query, "expires") {
		return fault.New(fault.Forbidden, "this URL has expired; ask for a new one")
	}
	return nil
}

// signedNumber reads a value of a verified query, which sign itself wrote.
func signedNumber(query url.Values, name string) int64 {
	number, _ := strconv.ParseInt(query.Get(name), 10, 64)
	return number
}
