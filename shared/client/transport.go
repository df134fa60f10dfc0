package client

import (
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"time"
)

const (
	dialTimeout = 15 * time.Second
	// A transfer may take any time, but not this long without moving.
	idleTimeout = 2 * time.Minute
	// An open that goes silent must be given up while there is still time to repeat it.
	openIdleTimeout = 30 * time.Second
)

var (
	dial                     = (&net.Dialer{Timeout: dialTimeout}).DialContext
	transport, openTransport = newTransport(idleTimeout), newTransport(openIdleTimeout)
)

func newTransport(timeout time.Duration) *http.Transport {
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return idleTimeoutConn{conn, timeout}, nil
		},
		MaxIdleConnsPerHost: parallelParts,
		// Ranges and hashes count the bytes as they are stored.
		DisableCompression: true,
	}
}

// idleTimeoutConn fails once nothing has moved in either direction for timeout.
type idleTimeoutConn struct {
	net.Conn
	timeout time.Duration
}

func (c idleTimeoutConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout)) // fails only where Read will
	return c.Conn.Read(p)
}

func (c idleTimeoutConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout)) // fails only where Write will
	return c.Conn.Write(p)
}

func newRequest(ctx context.Context, method, address string, header http.Header, body io.Reader) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, body)
	if bad, ok := errors.AsType[*url.Error](err); ok {
		return nil, bad.Err // without the address, which may be signed
	} else if err != nil {
		return nil, err
	}
	maps.Copy(req.Header, header)
	req.Header.Set("User-Agent", "snip")
	return req, nil
}

// send makes one exchange, and follows no redirect.
func send(via *http.Transport, req *http.Request) (*http.Response, error) {
	resp, err := via.RoundTrip(req)
	if err != nil {
		return nil, &NetworkError{originOf(req.URL), err}
	}
	if resp.StatusCode >= http.StatusBadRequest {
		defer resp.Body.Close()
		return nil, readError(resp)
	}
	return resp, nil
}
