//go:build remote

// Package localstack_test runs the black-box suite against the stack that test.sh has deployed.
package localstack_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"snip/shared/http/httpx"
	"snip/shared/test/blackbox"
)

func TestLocalStack(t *testing.T) {
	target := blackbox.Target{BaseURL: os.Getenv("SNIP_URL"), AdminKey: os.Getenv("SNIP_KEY"), Lag: 5 * time.Second, LargestBody: httpx.MaxBodyBytes}
	stage, err := url.ParseRequestURI(os.Getenv("SNIP_GATEWAY_URL"))
	require.NoError(t, err, "run `make test-localstack`")

	// A stage's URL has a path, and snip needs a plain origin.
	listener, err := net.Listen("tcp", strings.TrimPrefix(target.BaseURL, "http://"))
	require.NoError(t, err)
	proxy := &httptest.Server{Listener: listener, Config: &http.Server{Handler: &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(stage) },
	}}}
	proxy.Start()
	t.Cleanup(proxy.Close)
	blackbox.Run(t, target)
}
