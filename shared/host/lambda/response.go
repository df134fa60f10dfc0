package lambda

import (
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"snip/shared/domain/fault"
	"snip/shared/http/httpx"
)

// maxResponseBytes is Lambda's limit, which holds for the JSON and so leaves about 4.5 MB for a body.
const maxResponseBytes = 6 << 20

var (
	errResponseTooLarge = fault.New(fault.Internal, "the response is larger than a function can send; ask for less at a time, or for the raw bytes")
	errResponseCutShort = errors.New("the handler wrote less than its Content-Length")
)

// response is an http.ResponseWriter that keeps everything for the gateway.
type response struct {
	header, sent http.Header
	status       int
	body         []byte
}

func newResponse(requestID string) *response {
	return &response{header: http.Header{httpx.HeaderRequestID: {requestID}}}
}

func (r *response) Header() http.Header { return r.header }

var lineBreaks = strings.NewReplacer("\r", " ", "\n", " ")

func (r *response) WriteHeader(status int) {
	if r.status != 0 || status < http.StatusOK {
		return
	}
	r.status, r.sent = status, r.header.Clone()
	for _, values := range r.sent {
		for i := range values {
			values[i] = lineBreaks.Replace(values[i]) // as net/http's server does
		}
	}
}

func (r *response) Write(p []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	if len(r.body) > maxResponseBytes {
		return 0, errResponseTooLarge
	}
	r.body = append(r.body, p...)
	return len(p), nil
}

func (r *response) encode(method string) ([]byte, error) {
	r.WriteHeader(http.StatusOK)
	if method == http.MethodHead {
		r.body = nil
	}
	// Always in base64, whose size does not depend on the bytes as that of a JSON string does.
	encoded, err := json.Marshal(struct {
		Status  int         `json:"statusCode"`
		Headers http.Header `json:"multiValueHeaders"`
		Body    []byte      `json:"body"`
		Base64  bool        `json:"isBase64Encoded"`
	}{r.status, r.sent, r.body, true}, lenientText)
	declared, _ := strconv.Atoi(r.sent.Get("Content-Length"))
	switch {
	case len(encoded) > maxResponseBytes:
		return nil, errResponseTooLarge
	case len(r.body) < declared && method != http.MethodHead:
		return nil, errResponseCutShort // the gateway would state the shorter length, and it would pass for whole
	}
	return encoded, err
}
