package httpx

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"snip/shared/budget"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
)

// MaxBodyBytes bounds a body that is read into memory. On AWS it bounds every body.
const MaxBodyBytes = 4 << 20

// Body returns a reader of the client's bytes whose failures are faults of the client's.
func Body(r io.Reader) io.Reader { return bodyReader{r} }

type bodyReader struct{ io.Reader }

func (b bodyReader) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	return n, BodyFault(err)
}

// BodyFault explains a failure to read a request's body.
func BodyFault(err error) error {
	switch {
	case !fault.Is(err, fault.Internal):
		return err
	case errors.Is(err, os.ErrDeadlineExceeded):
		return &fault.Error{Kind: fault.TimedOut, Message: "the request's body stopped arriving; nothing was stored", Cause: err}
	}
	return fault.New(fault.Invalid, "the request's body is cut short or malformed; nothing was stored")
}

// ErrBodyTooLarge refuses a body of more than MaxBodyBytes.
var ErrBodyTooLarge error = fault.New(fault.TooLarge, "the body is larger than 4 MiB").WithHint("send large pastes through /api/v1/uploads")

// ReadBody returns a whole body of at most MaxBodyBytes, having waited for the memory to hold and parse it.
func ReadBody(r *http.Request) ([]byte, error) {
	if r.ContentLength > MaxBodyBytes {
		return nil, ErrBodyTooLarge
	}
	if r.ContentLength >= 0 {
		return readUpTo(r, nil, r.ContentLength)
	}
	// Most bodies of unknown length are small, and need not wait for room for the largest.
	body, err := readUpTo(r, nil, budget.SmallBody)
	if err == nil && len(body) > budget.SmallBody {
		body, err = readUpTo(r, body, MaxBodyBytes)
	}
	if len(body) > MaxBodyBytes {
		return nil, ErrBodyTooLarge
	}
	return body, err
}

// readUpTo adds to the head of a body until it ends, or has one byte more than size.
func readUpTo(r *http.Request, head []byte, size int64) ([]byte, error) {
	if err := budget.Reserve(r.Context(), budget.ToParse(size)); err != nil {
		return nil, err
	}
	body := bytes.NewBuffer(append(make([]byte, 0, size+1+bytes.MinRead), head...))
	if _, err := body.ReadFrom(io.LimitReader(r.Body, size+1-int64(len(head)))); err != nil {
		return nil, BodyFault(err)
	}
	return body.Bytes(), nil
}

// ReadJSON reads the body, whatever its declared type, into the struct v. An unknown field is refused.
func ReadJSON(r *http.Request, v any) error {
	body, err := ReadBody(r)
	if err != nil {
		return err
	}
	return ParseJSON(body, v, json.RejectUnknownMembers(true))
}

// ParseJSON decodes a request's body, and says what is wrong with it in the caller's terms.
func ParseJSON(body []byte, v any, options ...json.Options) error {
	// Editors on Windows save a byte-order mark, which RFC 8259 lets a reader ignore.
	text := bytes.TrimPrefix(body, []byte("\uFEFF"))
	if err := checkShape(text); err != nil {
		return err
	}
	err := json.Unmarshal(text, v, options...)
	if err == nil {
		return nil
	}
	syntax, badSyntax := errors.AsType[*jsontext.SyntacticError](err)
	meaning, _ := errors.AsType[*json.SemanticError](err)
	switch {
	case len(bytes.TrimSpace(body)) == 0:
		return fault.New(fault.Invalid, "the body is empty, and must be a JSON object")
	case !utf8.Valid(body):
		return fault.New(fault.Invalid, "the body is not valid UTF-8").WithHint("send other bytes to the raw routes, or as content_base64")
	case badSyntax:
		return fault.New(fault.Invalid, "the body is not valid JSON at byte %d: %.200v", syntax.ByteOffset, syntax.Err)
	case meaning == nil || meaning.JSONPointer == "":
		return fault.New(fault.Invalid, "the body must be a JSON object")
	case errors.Is(err, json.ErrUnknownName):
		return fault.New(fault.Invalid, "unknown field %.80q", meaning.JSONPointer.LastToken())
	}
	field, _, _ := strings.Cut(string(meaning.JSONPointer)[1:], "/")
	if errors.Is(err, item.ErrListTooLong) {
		return fault.InField(field, "%v", item.ErrListTooLong)
	}
	return fault.InField(field, "expected %s", describeType(meaning.GoType))
}

func describeType(t reflect.Type) string {
	switch {
	case t == nil:
		return "another type of value"
	case t == reflect.TypeFor[[]byte]():
		return "a string of base64"
	case t.Kind() == reflect.Slice:
		return "a list"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.String:
		return "a string"
	case t.Kind() == reflect.Int || t.Kind() == reflect.Int64:
		return "a whole number"
	}
	return "another type of value"
}

// ErrPasswordInQuery refuses a password in a URL.
var ErrPasswordInQuery error = fault.InField("password", "it cannot be part of an address, since proxies log those").WithHint("send it as the header X-Password")

// Query parses the query. Unlike URL.Query it refuses a malformed pair, which may be an option that must not be lost.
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
