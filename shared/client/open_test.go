package client

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// The connections are pipes, so that minutes can pass on synctest's clock.
func TestAnOpenThatGoesSilentIsRepeatedOnlyWhileThatSpendsNoView(t *testing.T) {
	usual := dial
	t.Cleanup(func() { dial = usual })

	for name, body := range map[string]string{
		"before its response": "",
		"within its response": "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nx",
	} {
		synctest.Test(t, func(t *testing.T) {
			began, arrivals := time.Now(), make(chan time.Duration, 100)
			dial = func(context.Context, string, string) (net.Conn, error) {
				near, far := net.Pipe()
				go func() {
					if r, err := http.ReadRequest(bufio.NewReader(far)); err == nil {
						arrivals <- time.Since(began)
						_, _ = io.Copy(io.Discard, r.Body)
						_, _ = io.WriteString(far, body)
					}
					_, _ = io.Copy(io.Discard, far)
				}()
				return near, nil
			}

			download, err := NewOpening("secret", "").Paste(t.Context(), &Client{Origin: "http://127.0.0.1:1"})
			if err == nil {
				_, err = io.ReadAll(download)
			}
			require.True(t, Uncertain(err), name)
			require.Greater(t, len(arrivals), 2, name)
			for len(arrivals) > 0 {
				require.Less(t, <-arrivals, 2*time.Minute, name)
			}
		})
	}
}
