// Package awstest plays back answers that AWS documents and that no emulator gives.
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

// Answer is a status and a body. The zero Answer hangs up, as when an answer is lost.
type Answer struct {
	Status int
	Body   string
}

// Script is a server that gives its answers in order.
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

// Play starts a server, and fails the test unless it gets exactly one request for each answer.
func Play(t *testing.T, answers ...Answer) *Script {
	s := &Script{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		s.mu.Lock()
		defer s.mu.Unlock()
		turn := len(s.requests)
		s.requests = append(s.requests, Request{r, string(body)})
		if turn >= len(answers) || answers[turn].Status == 0 {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(answers[turn].Status)
		_, _ = io.WriteString(w, answers[turn].Body) // a failure shows in the client
	}))
	t.Cleanup(func() {
		server.Close()
		assert.Len(t, s.requests, len(answers), "requests")
	})
	s.Config = aws.Config{Region: "us-east-1", BaseEndpoint: &server.URL, Credentials: credentials.NewStaticCredentialsProvider("id", "secret", "")}
	return s
}

// Request returns one of the requests so far, counting from 0.
func (s *Script) Request(turn int) Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[turn]
}
