// Package runtimeapi runs a compiled function behind a minimal Lambda runtime API.
// AWS's emulator would have to be installed, and takes longer to start than a function does.
package runtimeapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"time"
)

// RequestID is the id of every invocation.
const RequestID = "local"

const timeout = 2 * time.Minute

// Function is a running function.
type Function struct {
	Process *os.Process

	events, responses chan []byte
	ended             chan struct{}
	stop              func()
	log               bytes.Buffer
}

// Start runs a bootstrap file with only the given environment, for two minutes at most.
func Start(ctx context.Context, bootstrap string, environment []string) (*Function, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	f := &Function{events: make(chan []byte, 1), responses: make(chan []byte, 1), ended: make(chan struct{})}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /2018-06-01/runtime/invocation/next", f.next)
	// A function exits when it reports a failure, for which there is no route.
	routes.HandleFunc("POST /2018-06-01/runtime/invocation/"+RequestID+"/response", func(w http.ResponseWriter, r *http.Request) {
		response, _ := io.ReadAll(r.Body) // a part of one fails to parse
		f.responses <- response
		w.WriteHeader(http.StatusAccepted)
	})
	api := httptest.NewServer(routes)
	f.stop = func() { cancel(); api.Close() }

	cmd := exec.CommandContext(ctx, bootstrap)
	cmd.Env = append([]string{"AWS_EC2_METADATA_DISABLED=true", "AWS_LAMBDA_RUNTIME_API=" + api.Listener.Addr().String()}, environment...)
	cmd.Stdout, cmd.Stderr = &f.log, &f.log
	if err := cmd.Start(); err != nil {
		f.stop()
		return nil, err
	}
	f.Process = cmd.Process
	go func() {
		_ = cmd.Wait() // it is always killed, or has failed
		close(f.ended)
	}()
	return f, nil
}

func (f *Function) next(w http.ResponseWriter, _ *http.Request) {
	select {
	case event := <-f.events:
		w.Header().Set("Lambda-Runtime-Aws-Request-Id", RequestID)
		w.Header().Set("Lambda-Runtime-Deadline-Ms", fmt.Sprint(time.Now().Add(timeout).UnixMilli()))
		_, _ = w.Write(event) // a failure shows in the function
	case <-f.ended:
	}
}

// Invoke returns the response to one event.
func (f *Function) Invoke(event []byte) ([]byte, error) {
	f.events <- event
	select {
	case response := <-f.responses:
		return response, nil
	case <-f.ended:
		return nil, errors.New("the function gave no response:\n" + f.log.String())
	}
}

// Stop ends the process, and returns all that it wrote.
func (f *Function) Stop() (log string) {
	f.stop()
	<-f.ended
	return f.log.String()
}
