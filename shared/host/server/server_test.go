package server_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"snip/shared/host/server"
	"snip/shared/host/server/servertest"
)

type response struct {
	status int
	header http.Header
	body   string
}

func send(t *testing.T, method, url, body string, headers ...string) response {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Add(headers[i], headers[i+1])
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	return response{resp.StatusCode, resp.Header, string(text)}
}

func TestOnlyATrustedProxyNamesTheClient(t *testing.T) {
	oneWrite := func(c *server.Config) { c.Anonymous.Rate, c.Anonymous.Burst = 0.001, 1 }
	paste := func(s *servertest.Server, forwardedFor string) int {
		return send(t, http.MethodPut, s.URL+"/", "text", "X-Forwarded-For", forwardedFor).status
	}

	direct := servertest.Start(t, oneWrite)
	require.Equal(t, http.StatusCreated, paste(direct, "192.0.2.1"))
	require.Equal(t, http.StatusTooManyRequests, paste(direct, "192.0.2.2"))

	proxied := servertest.Start(t, oneWrite, func(c *server.Config) { c.TrustedProxies = []string{"127.0.0.1", "10.0.0.0/8"} })
	require.Equal(t, http.StatusCreated, paste(proxied, "192.0.2.1"))
	require.Equal(t, http.StatusCreated, paste(proxied, "192.0.2.2, 10.1.1.1"))
	require.Equal(t, http.StatusTooManyRequests, paste(proxied, "198.51.100.7, 192.0.2.1"), "the left entry is the client's own claim")
	require.Equal(t, http.StatusCreated, paste(proxied, "2001:db8::1"))
	require.Equal(t, http.StatusTooManyRequests, paste(proxied, "2001:db8::2"), "one /64 is one caller")
	require.Equal(t, http.StatusTooManyRequests, paste(proxied, "[2001:db8::5]"))
	require.Equal(t, http.StatusTooManyRequests, paste(proxied, "[2001:db8::6]:4711"))
}

func TestCountryComesOnlyFromATrustedProxy(t *testing.T) {
	for proxy, want := range map[string]string{"127.0.0.1": `"countries":{"DE":1}`, "10.0.0.1": `"countries":{}`} {
		s := servertest.Start(t, func(c *server.Config) { c.TrustedProxies = []string{proxy} })
		admin := []string{"Authorization", "Bearer " + s.AdminKey}
		require.Equal(t, http.StatusCreated, send(t, http.MethodPost, s.URL+"/api/v1/urls", `{"url":"example.com","alias":"x"}`, admin...).status)
		visit := send(t, http.MethodGet, s.URL+"/x", "", "CF-IPCountry", "de", "User-Agent", "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0")
		require.Equal(t, "https://example.com/", visit.header.Get("Location"))
		require.NoError(t, s.CompactVisits(t.Context()))
		require.Contains(t, send(t, http.MethodGet, s.URL+"/api/v1/items/x/visits", "", admin...).body, want)
	}
}

func TestMetricsHaveTheirOwnListenerAndNoPaths(t *testing.T) {
	s := servertest.Start(t, func(c *server.Config) { c.MetricsListen = "127.0.0.1:0" })
	short := strings.TrimSpace(send(t, http.MethodPut, s.URL+"/", "text").body)
	send(t, http.MethodGet, short, "")
	require.NoError(t, s.Sweep(t.Context()))

	metrics := send(t, http.MethodGet, s.MetricsURL, "").body
	require.Contains(t, metrics, `snip_requests_total{route="PUT /{name...}",status="201"} 1`)
	require.Contains(t, metrics, "snip_last_sweep_timestamp_seconds")
	require.NotContains(t, metrics, strings.TrimPrefix(short, s.URL))
	require.Equal(t, http.StatusFound, send(t, http.MethodGet, s.URL+"/metrics", "").status)
}
