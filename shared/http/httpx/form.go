package httpx

import (
	"bytes"
	"cmp"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"snip/shared/domain/fault"
)

// IsMultipart reports whether the request's body is a multipart form.
func IsMultipart(r *http.Request) bool {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return mediaType == "multipart/form-data"
}

// ReadForm reads a form of either encoding, of at most MaxBodyBytes. A file counts as a field.
func ReadForm(r *http.Request) (url.Values, error) {
	body, err := ReadBody(r)
	if err != nil {
		return nil, err
	}
	return ParseForm(r, body)
}

// ParseForm is ReadForm for a body that has been read.
func ParseForm(r *http.Request, body []byte) (form url.Values, err error) {
	if IsMultipart(r) {
		r.Body = io.NopCloser(bytes.NewReader(body))
		form, err = readParts(r)
	} else {
		// Scripts leave semicolons in code as they are, which Go rejects and PHP takes.
		form, err = url.ParseQuery(strings.ReplaceAll(string(body), ";", "%3B"))
	}
	if err != nil {
		return nil, fault.New(fault.Invalid, "the form is malformed: %.200v", err)
	}
	return form, nil
}

// maxFormParts is the limit of net/http's own parser.
const maxFormParts = 1000

func readParts(r *http.Request) (url.Values, error) {
	parts, err := r.MultipartReader()
	if err != nil {
		return nil, err
	}
	form := url.Values{}
	for range maxFormParts {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a form that was cut short
			return form, nil
		} else if err != nil {
			return nil, err
		}
		value, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		form.Add(part.FormName(), string(value))
	}
	return nil, multipart.ErrMessageTooLarge
}

// ErrPasswordInQuery rejects a password in a URL.
var ErrPasswordInQuery error = fault.InField("password", "it cannot be part of an address, since proxies log those").WithHint("send it as the header X-Password")

// Query parses the query. Unlike URL.Query it rejects a malformed pair, which may be an option that must not be lost.
func Query(r *http.Request) (url.Values, error) {
	if r.URL.RawQuery == "" {
		return nil, nil
	}
	values, err := url.ParseQuery(r.URL.RawQuery)
	switch {
	case err != nil:
		return nil, fault.New(fault.Invalid, "the query is malformed: %.200v", err)
	case values.Has("password"):
		return nil, ErrPasswordInQuery
	}
	return values, nil
}

// CheckQuery rejects a parameter that a handler would ignore, since a misspelt filter would select everything.
// Only names that end in [] may have several values.
func CheckQuery(query url.Values, names []string) error {
	for name, values := range query {
		if !slices.Contains(names, name) {
			return fault.New(fault.Invalid, "unknown query parameter %.80q; this route takes %s", name, cmp.Or(strings.Join(names, ", "), "none"))
		}
		if len(values) > 1 && !strings.HasSuffix(name, "[]") {
			return fault.InField(name, "this parameter is given twice")
		}
	}
	return nil
}
