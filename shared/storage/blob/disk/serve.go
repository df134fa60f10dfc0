package disk

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"

	"snip/shared/budget"
	"snip/shared/domain/fault"
	"snip/shared/http/httpx"
	"snip/shared/storage/blob"
	"snip/shared/storage/diskspace"
)

// Any origin may call, since the signature is the only credential. Whatever the
// bytes are, the sandbox keeps them from running as a page of this origin.
var commonHeaders = map[string]string{
	"Access-Control-Allow-Origin":   "*",
	"Access-Control-Allow-Methods":  "GET, HEAD, PUT",
	"Access-Control-Allow-Headers":  "*",
	"Access-Control-Expose-Headers": "*",
	"Cache-Control":                 "no-store",
	"Content-Security-Policy":       "sandbox",
	"Referrer-Policy":               "no-referrer",
	"X-Content-Type-Options":        "nosniff",
}

// ServeHTTP answers the URLs that the Store signs.
func (s *Store) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range commonHeaders {
		w.Header().Set(name, value)
	}
	name := strings.TrimPrefix(r.URL.Path, Prefix)
	var err error
	switch r.Method {
	case http.MethodOptions:
		w.WriteHeader(http.StatusNoContent)
	case http.MethodGet, http.MethodHead:
		err = s.serveDownload(w, r, name, r.URL.Query())
	default:
		err = s.servePart(r, name, r.URL.Query())
	}
	if errors.Is(err, blob.ErrNotFound) {
		err = fault.New(fault.NotFound, "these bytes have been deleted, or their upload is over")
	}
	if err != nil {
		httpx.WriteError(w, r, err)
	}
}

func (s *Store) serveDownload(w http.ResponseWriter, r *http.Request, name string, query url.Values) error {
	if err := s.verify(http.MethodGet, name, query); err != nil {
		return err
	}
	if err := budget.Reserve(r.Context(), budget.Stream); err != nil {
		return err
	}
	content, err := s.open(name)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", query.Get("type"))
	if disposition := query.Get("disposition"); disposition != "" {
		w.Header().Set("Content-Disposition", disposition)
	}
	w.Header().Set("ETag", `"`+path.Base(name)+`"`)
	defer io.Closer(content).Close() // Reclaim retries an erasure that fails
	httpx.ServeBytes(w, r, io.NewSectionReader(content, 0, content.size))
	return nil
}

func (s *Store) servePart(r *http.Request, name string, query url.Values) error {
	if err := s.verify(r.Method, name, query); err != nil {
		return err
	}
	// net/http holds a body to its Content-Length, and fails the read of one that is cut off.
	length := signedNumber(query, "length")
	if r.ContentLength != length {
		return fault.New(fault.Invalid, "this part needs a Content-Length of exactly %d", length)
	}
	if err := diskspace.Require(s.dir, length); err != nil {
		return err
	}
	if err := budget.Reserve(r.Context(), budget.Stream); err != nil {
		return err
	}
	if _, err := s.receive(name, int(signedNumber(query, "part")), httpx.Body(r.Body)); err != nil {
		return err
	}
	return s.syncNames(name)
}
