package httpx

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"snip/shared/format/apitypes"
)

// Redirect answers with a status and a location that is already fit for a header.
func Redirect(w http.ResponseWriter, status int, location string) {
	w.Header()["Location"] = []string{location}
	w.WriteHeader(status)
}

// ServeBytes answers a GET or HEAD with content, honouring ranges and the ETag among the headers that are set.
func ServeBytes(w http.ResponseWriter, r *http.Request, content io.ReadSeeker) {
	// Each of many ranges would cost a read of storage. RFC 9110 lets a server send the whole instead.
	if strings.Contains(r.Header.Get("Range"), ",") {
		r.Header.Del("Range")
	}
	source := &watchedReader{ReadSeeker: content}
	http.ServeContent(&problemWriter{ResponseWriter: w}, r, "", time.Time{}, source)
	if source.err != nil && r.Context().Err() == nil {
		slog.ErrorContext(r.Context(), "a download was cut short", "route", r.Pattern, "error", source.err)
	}
}

// watchedReader keeps the error that ServeContent drops.
type watchedReader struct {
	io.ReadSeeker
	err error
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.ReadSeeker.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}

// problemWriter replaces ServeContent's plain-text refusals with ones like all the others.
type problemWriter struct {
	http.ResponseWriter
	refused bool
}

func (w *problemWriter) WriteHeader(status int) {
	if w.refused = status >= http.StatusBadRequest; !w.refused {
		w.ResponseWriter.WriteHeader(status)
		return
	}
	clearHeaders(w.Header())
	WriteProblem(w.ResponseWriter, status, apitypes.Problem{
		Title: http.StatusText(status), Status: status, Detail: "the request's Range or If-Match does not fit this content",
	})
}

func (w *problemWriter) Write(p []byte) (int, error) {
	if w.refused {
		return len(p), nil
	}
	return w.ResponseWriter.Write(p)
}
