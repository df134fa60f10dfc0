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

// maxAnswerBytes is Lambda's limit, which holds for the JSON and so leaves about 4.5 MB for a body.
const maxAnswerBytes = 6 << 20

var (
	errAnswerTooLarge = fault.New(fault.Internal, "the answer is larger than a function can send; ask for less at a time, or for the raw bytes")
	errAnswerCutShort = errors.New("the handler wrote less than its Content-Length")
)

// answer is an http.ResponseWriter that keeps everything for the gateway.
type answer struct {
	header, sent http.Header
	status       int
	body         []byte
}

func newAnswer(requestID string) *answer {
	return &answer{header: http.Header{httpx.HeaderRequestID: {requestID}}}
}

func (a *answer) Header() http.Header { return a.header }

var lineBreaks = strings.NewReplacer("\r", " ", "\n", " ")

func (a *answer) WriteHeader(status int) {
	if a.status != 0 || status < http.StatusOK {
		return
	}
	a.status, a.sent = status, a.header.Clone()
	for _, values := range a.sent {
		for i := range values {
			values[i] = lineBreaks.Replace(values[i]) // as net/http's server does
		}
	}
}

func (a *answer) Write(p []byte) (int, error) {
	a.WriteHeader(http.StatusOK)
	if len(a.body) > maxAnswerBytes {
		return 0, errAnswerTooLarge
	}
	a.body = append(a.body, p...)
	return len(p), nil
}

func (a *answer) encode(method string) ([]byte, error) {
	a.WriteHeader(http.StatusOK)
	if method == http.MethodHead {
		a.body = nil
	}
	// Always in base64, whose size does not depend on the bytes as that of a JSON string does.
	encoded, err := json.Marshal(struct {
		Status  int         `json:"statusCode"`
		Headers http.Header `json:"multiValueHeaders"`
		Body    []byte      `json:"body"`
		Base64  bool        `json:"isBase64Encoded"`
	}{a.status, a.sent, a.body, true}, lenientText)
	promised, _ := strconv.Atoi(a.sent.Get("Content-Length"))
	switch {
	case len(encoded) > maxAnswerBytes:
		return nil, errAnswerTooLarge
	case len(a.body) < promised && method != http.MethodHead:
		return nil, errAnswerCutShort // the gateway would state the shorter length, and it would pass for whole
	}
	return encoded, err
}
