// Package awstest plays back responses that AWS documents and that no emulator gives.
package awstest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/stretchr/testify/assert"
)

// Response is a status and a body. The zero Response hangs up, as when a response is lost.
type Response struct {
	Status int
	Body   string
}

// Script is a server that gives its responses in order.
type Script struct {
	Config aws.Config

	mu       sync.Mutex
	requests []Request
}

// Request is what a client sent.
type Request struct {
	*http.Request
	Text string // the body
}

// Play starts a server, and fails the test unless it gets exactly one request for each response.
func Play(t *testing.T, responses ...Response) *Script {
	s := &Script{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		s.mu.Lock()
		defer s.mu.Unlock()
		index := len(s.requests)
		s.requests = append(s.requests, Request{r, string(body)})
		if index >= len(responses) || responses[index].Status == 0 {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(responses[index].Status)
		_, _ = io.WriteString(w, responses[index].Body) // a failure shows in the client
	}))
	t.Cleanup(func() {
		server.Close()
		assert.Len(t, s.requests, len(responses), "requests")
	})
	s.Config = aws.Config{Region: "us-east-1", BaseEndpoint: &server.URL, Credentials: credentials.NewStaticCredentialsProvider("id", "secret", "")}
	return s
}

// Request returns one of the requests so far, counting from 0.
func (s *Script) Request(index int) Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[index]
}
