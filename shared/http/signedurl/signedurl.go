// Package signedurl serves the URLs that the disk store signs, as S3 serves its own.
package signedurl

import (
	"errors"
	"net/http"
	"path"

	"snip/shared/budget"
	"snip/shared/domain/fault"
	"snip/shared/http/httpx"
	"snip/shared/storage/blob"
	"snip/shared/storage/blob/disk"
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

// Handler serves the paths under disk.Prefix.
type Handler struct{ Blobs *disk.Store }

func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range commonHeaders {
		w.Header().Set(name, value)
	}
	err := h.serve(w, r)
	if errors.Is(err, blob.ErrNotFound) {
		err = fault.New(fault.NotFound, "these bytes have been deleted, or their upload is over")
	}
	if err != nil {
		httpx.WriteError(w, r, err)
	}
}

func (h Handler) serve(w http.ResponseWriter, r *http.Request) error {
	method := r.Method
	switch method {
	case http.MethodOptions:
		w.WriteHeader(http.StatusNoContent)
		return nil
	case http.MethodHead:
		method = http.MethodGet
	}
	grant, err := h.Blobs.Verify(method, r.URL)
	if err != nil {
		return err
	}
	// net/http holds a body to its Content-Length, and fails the read of one that is cut off.
	if method == http.MethodPut && r.ContentLength != grant.Length {
		return fault.New(fault.Invalid, "this part needs a Content-Length of exactly %d", grant.Length)
	}
	if err := budget.Reserve(r.Context(), budget.Stream); err != nil {
		return err
	}
	if method == http.MethodPut {
		return h.Blobs.PutPart(grant.Name, grant.Part, grant.Length, httpx.Body(r.Body))
	}
	return h.download(w, r, grant)
}

func (h Handler) download(w http.ResponseWriter, r *http.Request, grant disk.Grant) error {
	content, err := h.Blobs.OpenFile(grant.Name)
	if err != nil {
		return err
	}
	defer content.Close() // Reclaim retries an erasure that fails
	w.Header().Set("Content-Type", grant.ContentType)
	if grant.ContentDisposition != "" {
		w.Header().Set("Content-Disposition", grant.ContentDisposition)
	}
	w.Header().Set("ETag", `"`+path.Base(grant.Name)+`"`)
	httpx.ServeBytes(w, r, content)
	return nil
}
