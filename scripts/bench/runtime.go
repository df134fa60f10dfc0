package main

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/go-json-experiment/json"

	"snip/scripts/rig/runtimeapi"
)

// invocations is how long a function took from the start of its process to its first response, and to each later one.
type invocations struct {
	cold time.Duration
	warm []time.Duration
	peak int64
}

// invoke starts a function and sends it one event many times.
func invoke(ctx context.Context, bootstrap string, environment []string, event []byte, count int) invocations {
	begun := time.Now()
	function := must(runtimeapi.Start(ctx, bootstrap, environment))
	defer function.Stop()
	var times []time.Duration
	for range count {
		encoded := must(function.Invoke(event))
		times = append(times, time.Since(begun))
		var response events.APIGatewayProxyResponse
		if json.Unmarshal(encoded, &response) != nil || response.StatusCode == 0 || response.StatusCode >= http.StatusBadRequest || bytes.Contains(encoded, []byte(`"/-/not-found"`)) {
			fatalf("%s returned %.300s", bootstrap, encoded)
		}
		begun = time.Now()
	}
	return invocations{cold: times[0], warm: times[1:], peak: peakOf(function.Process)}
}

// newCachingProxy passes each distinct request on once and afterwards repeats the response, so that an emulator's own time is not measured.
func newCachingProxy(upstream *url.URL) *httptest.Server {
	var mu sync.Mutex
	recorded, proxy := map[string]*httptest.ResponseRecorder{}, httputil.NewSingleHostReverseProxy(upstream)
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		key := r.URL.Path + string(body)
		if recorded[key] == nil {
			r.Body, recorded[key] = io.NopCloser(bytes.NewReader(body)), httptest.NewRecorder()
			proxy.ServeHTTP(recorded[key], r)
		}
		maps.Copy(w.Header(), recorded[key].Header())
		w.WriteHeader(recorded[key].Code)
		_, _ = w.Write(recorded[key].Body.Bytes())
	}))
}
