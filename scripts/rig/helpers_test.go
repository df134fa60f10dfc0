//go:build stack

package rig_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/scripts/rig"
	"snip/shared/format/apitypes"
	"snip/shared/http/route"
)

// visitor calls a rig, without retries and without following redirects.
type visitor struct {
	*testing.T
	rig *rig.Rig
	key string
}

type response struct {
	status int
	header http.Header
	body   string
}

func (v visitor) admin() visitor { return visitor{v.T, v.rig, v.rig.AdminKey} }

// send takes a path, or a whole URL that gets no credential. It may be called from any goroutine.
func (v visitor) send(method, address, body string) response {
	v.Helper()
	own := strings.HasPrefix(address, "/")
	if own {
		address = v.rig.URL + address
	}
	request, err := http.NewRequestWithContext(v.Context(), method, address, strings.NewReader(body))
	if !assert.NoError(v, err) {
		return response{}
	}
	request.Header.Set("User-Agent", "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0")
	if own && v.key != "" {
		request.Header.Set("Authorization", "Bearer "+v.key)
	}
	resp, err := http.DefaultTransport.RoundTrip(request)
	if !assert.NoError(v, err) {
		return response{}
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	assert.NoError(v, err)
	return response{resp.StatusCode, resp.Header, string(text)}
}

func (v visitor) want(status int, method, address, body string) response {
	v.Helper()
	got := v.send(method, address, body)
	require.Equal(v, status, got.status, "%.300s", got.body)
	return got
}

func decode[T any](v visitor, a response) (value T) {
	v.Helper()
	require.NoError(v, json.Unmarshal([]byte(a.body), &value))
	return value
}

func (v visitor) create(route, options string) apitypes.Item {
	v.Helper()
	return decode[apitypes.Item](v, v.want(201, "POST", "/api/v1/"+route, options))
}

func (v visitor) eventually(what string, condition func() bool) {
	v.Helper()
	require.Eventually(v, condition, 2*time.Minute, 100*time.Millisecond, what)
}

// callsDuring returns what the functions asked of AWS while do ran.
func (v visitor) callsDuring(do func()) []rig.Call {
	before := len(v.rig.Calls())
	do()
	return v.rig.Calls()[before:]
}

func (v visitor) intercept(interceptor rig.Interceptor) {
	v.rig.Intercept(interceptor)
	v.Cleanup(func() { v.rig.Intercept(nil) })
}

func count(calls []rig.Call, function route.Function, operation string) int {
	return len(slices.DeleteFunc(slices.Clone(calls), func(c rig.Call) bool { return c.Function != function || c.Operation != operation }))
}

func failTable(w http.ResponseWriter) {
	http.Error(w, `{"__type":"InternalServerError"}`, http.StatusInternalServerError)
}
