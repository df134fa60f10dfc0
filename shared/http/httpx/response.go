package httpx

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"snip/shared/format/apitypes"
)

var jsonType = []string{"application/json"}

// WriteJSON responds with v. It returns nil, so that a handler can end with it.
func WriteJSON(w http.ResponseWriter, status int, v any) error {
	writeJSON(w, status, jsonType, v)
	return nil
}

// A message may quote input that is not UTF-8.
var encoding = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

func writeJSON(w http.ResponseWriter, status int, contentType []string, v any) {
	body, err := json.Marshal(v, encoding)
	if err != nil {
		panic(err) // only a type that JSON cannot hold fails
	}
	w.Header()["Content-Type"] = contentType
	Write(w, status, append(body, '\n'))
}

var textType = []string{"text/plain; charset=utf-8"}

// WriteText responds with plain text. Like WriteJSON, it returns nil.
func WriteText(w http.ResponseWriter, status int, text string) error {
	w.Header()["Content-Type"] = textType
	Write(w, status, []byte(text))
	return nil
}

// Write sends a whole body, whose headers are set. A failure means that the client has gone, and nobody is left to tell.
func Write(w http.ResponseWriter, status int, body []byte) {
	w.Header()["Content-Length"] = []string{strconv.Itoa(len(body))}
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

// Redirect responds with a status and a location that is already fit for a header.
func Redirect(w http.ResponseWriter, status int, location string) {
	w.Header()["Location"] = []string{location}
	w.WriteHeader(status)
}

// ServeBytes responds to a GET or HEAD with content, honouring ranges and the ETag among the headers that are set.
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

// problemWriter replaces ServeContent's plain-text errors with problem documents.
type problemWriter struct {
	http.ResponseWriter
	failed bool
}

func (w *problemWriter) WriteHeader(status int) {
	if w.failed = status >= http.StatusBadRequest; !w.failed {
		w.ResponseWriter.WriteHeader(status)
		return
	}
	clearHeaders(w.Header())
	WriteProblem(w.ResponseWriter, status, apitypes.Problem{
		Title: http.StatusText(status), Status: status, Detail: "the request's Range or If-Match does not fit this content",
	})
}

func (w *problemWriter) Write(p []byte) (int, error) {
	if w.failed {
		return len(p), nil
	}
	return w.ResponseWriter.Write(p)
}
