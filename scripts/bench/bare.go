package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"

	"github.com/go-json-experiment/json"
)

// response is what snip sent, and the reference repeats.
type response struct {
	Status int
	Header http.Header
	Body   []byte
}

// startBare starts the reference: this program again, serving one response.
func (b *bench) startBare(ctx context.Context, resp response) *process {
	resp.Header.Del("Date")
	file := b.writeFile("response.json", must(json.Marshal(resp)))
	return start(ctx, serverCore, must(os.Executable()), "--bare", file)
}

// serveBare is net/http doing no work but to read each request and send the response.
func serveBare(file string) {
	var resp response
	check(json.Unmarshal(must(os.ReadFile(file)), &resp))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	fmt.Fprintf(os.Stderr, "http://%s\n", listener.Addr())
	check(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		maps.Copy(w.Header(), resp.Header)
		w.WriteHeader(resp.Status)
		_, _ = w.Write(resp.Body)
	})))
}
