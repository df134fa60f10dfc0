package httpx

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"

	"snip/shared/budget"
	"snip/shared/domain/fault"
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

// ErrBodyTooLarge rejects a body of more than MaxBodyBytes.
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
