package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
)

// response is what snip sent, and the reference repeats.
type response struct {
	Status int
	Header http.Header
	Body   []byte
}

// startBare starts the reference: this program again, serving one response.
func (b *bench) startBare(ctx context.Context, a response) (*process, error) {
	a.Header.Del("Date")
	encoded, err := json.Marshal(a)
	if err != nil {
		return nil, err
	}
	file := filepath.Join(b.scratch, "response.json")
	if err := os.WriteFile(file, encoded, 0o600); err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return start(ctx, serverCore, self, "--bare", file)
}

// serveBare is net/http doing no work but to read each request and send the response.
func serveBare(file string) error {
	encoded, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var a response
	if err := json.Unmarshal(encoded, &a); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "http://%s\n", listener.Addr())
	return http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		maps.Copy(w.Header(), a.Header)
		w.WriteHeader(a.Status)
		_, _ = w.Write(a.Body)
	}))
}
