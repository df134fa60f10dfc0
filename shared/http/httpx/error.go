package httpx

import (
	"crypto/rand"
	"errors"
	"fmt"
	"html"
	"log/slog"
	"math"
	"net/http"
	"strconv"
	"strings"

	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

// HeaderRequestID ties a failed response to its line in the log. A host may set it first.
const HeaderRequestID = "X-Request-Id"

var statuses = map[fault.Kind]int{
	fault.Internal:        http.StatusInternalServerError,
	fault.Invalid:         http.StatusBadRequest,
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.Forbidden:       http.StatusForbidden,
	fault.NotFound:        http.StatusNotFound,
	fault.Conflict:        http.StatusConflict,
	fault.TooLarge:        http.StatusRequestEntityTooLarge,
	fault.KeyReused:       http.StatusUnprocessableEntity,
	fault.RateLimited:     http.StatusTooManyRequests,
	fault.Unavailable:     http.StatusServiceUnavailable,
	fault.DiskFull:        http.StatusInsufficientStorage,
	fault.TimedOut:        http.StatusRequestTimeout,
}

// WantsPage reports whether a browser is asking for something to show.
func WantsPage(r *http.Request) bool {
	accept := r.Header["Accept"]
	return accept != nil && strings.Contains(accept[0], "text/html")
}

// plainErrorPage is for handlers that cannot draw the site's pages, such as those of the resolve function.
const plainErrorPage = `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">` +
	`<meta name="color-scheme" content="light dark"><title>That did not work</title><main><h1>That did not work</h1><p>%s</p></main>`

// WriteError responds with err as a problem document, or as a page to someone who followed a link.
func WriteError(w http.ResponseWriter, r *http.Request, err error) {
	p := ProblemFor(w, r, err)
	if r.Method != http.MethodGet || !WantsPage(r) || strings.HasPrefix(r.URL.Path, "/api/") {
		WriteProblem(w, p.Status, p)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'")
	Write(w, p.Status, fmt.Appendf(nil, plainErrorPage, html.EscapeString(p.Message)))
}

// WriteProblem responds with an apitypes.Problem, or with a type that adds to one.
func WriteProblem(w http.ResponseWriter, status int, problem any) {
	writeJSON(w, status, []string{"application/problem+json"}, problem)
}

// ProblemFor is the one place where an error becomes a status. It sets the headers that go with
// the error and logs it if it is the server's, and leaves the body to the caller.
func ProblemFor(w http.ResponseWriter, r *http.Request, err error) apitypes.Problem {
	f := fault.From(err)
	status := statuses[f.Kind]
	header := w.Header()
	clearHeaders(header)
	if f.RetryAfter > 0 || f.Kind == fault.Unavailable {
		header.Set("Retry-After", strconv.Itoa(max(int(math.Ceil(f.RetryAfter.Seconds())), 1)))
	}
	if f.Kind == fault.Unauthenticated {
		header.Set("WWW-Authenticate", "Bearer")
	}
	if status >= http.StatusInternalServerError && r.Context().Err() == nil {
		if header.Get(HeaderRequestID) == "" {
			header.Set(HeaderRequestID, rand.Text())
		}
		// The route and not the path, which may be a paste's id.
		slog.ErrorContext(r.Context(), "a request failed", "route", r.Pattern, "status", status, "request_id", header.Get(HeaderRequestID), "error", err)
	}

	p := apitypes.Problem{Title: http.StatusText(status), Status: status, Detail: f.Detail(), Field: f.Field, Message: f.Sentence()}
	if conflict, ok := errors.AsType[*item.EditConflict](err); ok {
		p.Revision, p.Content = conflict.Revision, conflict.Text
	}
	return p
}

// clearHeaders drops the headers of the response that an error replaces.
func clearHeaders(header http.Header) {
	header["Cache-Control"] = noStore
	for _, name := range []string{"Content-Length", "Content-Encoding", "Content-Disposition", "Etag", "Location"} {
		delete(header, name)
	}
}
