package blackbox

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"snip/shared/format/apitypes"
)

// memoryCap is far below what any of these loads would take if the server held all that it is sent.
const memoryCap = 300 * mib

// peakMemory returns the most bytes that the process has ever had resident.
func (p *process) peakMemory() int {
	status := readFile(p.t, fmt.Sprintf("/proc/%d/status", p.command.Process.Pid))
	peak, err := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindStringSubmatch(status)[1])
	require.NoError(p.t, err)
	return peak * kib
}

func (p *process) staysUnderTheCap() {
	p.t.Logf("peak memory: %d MiB", p.peakMemory()/mib)
	assert.Less(p.t, p.peakMemory(), memoryCap)
}

// otherAddress dials from one of the loopback addresses that a suite does not use.
func otherAddress(number int) *net.Dialer {
	return &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 1, byte(number))}}
}

// head returns the head of a request, such as "GET /a". Each header ends with CRLF.
func head(request, headers string) string {
	return request + " HTTP/1.1\r\nHost: snip\r\n" + headers + "\r\n"
}

func contentLength(bytes int) string { return fmt.Sprintf("Content-Length: %d\r\n", bytes) }

// dial opens an outsider's connection and sends the start of a request.
func (p *process) dial(start string) net.Conn { return p.dialFrom(otherAddress(1), start) }

func (p *process) dialFrom(from *net.Dialer, start string) net.Conn {
	conn, err := from.Dial("tcp", p.address)
	require.NoError(p.t, err)
	p.t.Cleanup(func() { _ = conn.Close() })
	require.NoError(p.t, conn.SetDeadline(time.Now().Add(timeout)))
	_, err = io.WriteString(conn, start)
	require.NoError(p.t, err)
	return conn
}

func statusFrom(t *testing.T, conn net.Conn) int {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // the connection is closed instead
	require.NoError(t, err)
	return response.StatusCode
}

func TestOversizedRequestsAreRejectedBeforeTheyEnd(t *testing.T) {
	p, s := serve(t)
	const form = "Content-Type: multipart/form-data; boundary=x\r\n"
	file := "--x\r\nContent-Disposition: form-data; name=file; filename=a\r\n\r\n"

	// No byte of these bodies is ever sent.
	for _, request := range []string{"PUT /a", "POST /", "POST /documents", "POST /api/v1/paste", "POST /api/v1/urls", "POST /api/api_post.php", "POST /p/x"} {
		assert.Equal(t, 413, statusFrom(t, p.dial(head(request, "Content-Length: 1000000000000\r\n"))), request)
	}
	assert.Equal(t, 413, statusFrom(t, p.dial(head("PUT /a", "Authorization: Bearer "+s.AdminKey+"\r\nContent-Length: 60000000000\r\n"))))
	assert.Equal(t, 431, statusFrom(t, p.dial(head("GET /a", "X-Long: "+strings.Repeat("x", 64*kib)+"\r\n"))))
	assert.Equal(t, 400, statusFrom(t, p.dial(head("GET /a", strings.Repeat("a:\r\n", 5000)))))

	// These never end.
	for _, endless := range []struct {
		request, headers, start, repeated string
		status                            int
	}{
		{"PUT /a", "", "x", "x", 413},
		{"POST /api/v1/paste", "", `{"content":"`, "x", 413},
		{"POST /api/v1/paste", "", "[", "[", 413},
		{"POST /documents", form, file, "x", 413},
		{"POST /", form, file, "x", 413},
		{"POST /", form, "--x\r\nContent-Disposition: form-data; name=title\r\n\r\n", "x", 400},
		{"POST /", form, "--x\r\n", "Content-Disposition: form-data; name=tags\r\n\r\na\r\n--x\r\n", 400},
		{"POST /", form, "--x\r\n", "Header: value\r\n", 400},
	} {
		chunk := func(data string) string { return fmt.Sprintf("%x\r\n%s\r\n", len(data), data) }
		conn := p.dial(head(endless.request, endless.headers+"Transfer-Encoding: chunked\r\n") + chunk(endless.start))
		go func() {
			more := []byte(chunk(strings.Repeat(endless.repeated, 64*kib/len(endless.repeated))))
			for err := error(nil); err == nil; {
				_, err = conn.Write(more)
			}
		}()
		assert.Equal(t, endless.status, statusFrom(t, conn), "%s of endless %q", endless.request, endless.repeated)
		require.NoError(t, conn.Close())
	}
	assert.Empty(t, p.storedBlobs(t))
	p.staysUnderTheCap()
}

func TestStalledClientsHoldUpNobody(t *testing.T) {
	p, s := serve(t, "--anonymous-rate=0", "--anonymous-daily=0")
	link, large := s.link(nil), s.upload(randomBytes(20*mib), nil)
	stalled := []string{
		"GET /a HTTP/1.1\r\nHost: sn",
		"POST /api/v1/paste HTTP/1.1\r\nHost: snip\r\nContent-Length: 4000000\r\n\r\n{",
		"PUT /a HTTP/1.1\r\nHost: snip\r\nContent-Length: 10000000\r\n\r\nx",
		"GET " + rawPath(large) + " HTTP/1.1\r\nHost: snip\r\n\r\n", // and never reads
	}
	silent := p.dial(stalled[0])
	for i := range 200 {
		p.dial(stalled[i%len(stalled)])
	}
	assert.Equal(t, link.URL, s.destination(shortPath(link)))
	s.get(s.paste(fields{"content": "text"}).RawURL).send().wantContent("text")
	s.get(large.RawURL).noRetry().want(200)
	s.post("/api/v1/paste").json(fields{"content": strings.Repeat("x", 3*mib)}).noRetry().want(201)

	_, err := io.ReadAll(silent)
	assert.NoError(t, err, "the server hangs up on a request that never finishes its headers")
	p.staysUnderTheCap()
}

func TestCompressionBombsAreNeverUnpacked(t *testing.T) {
	p, s := serve(t)
	var member bytes.Buffer
	packer := gzip.NewWriter(&member)
	_, err := packer.Write(make([]byte, 10*mib))
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	bomb := strings.Repeat(member.String(), 50)

	s.post("/api/v1/paste").header("Content-Encoding", "gzip").body(bomb).wantError(400)
	paste := s.put("/zeros.gz").header("Content-Encoding", "gzip").body(bomb).want(201).itemFromURL()
	s.get(paste.ShortURL).inBrowser().want(200)
	raw := s.get(paste.RawURL).header("Accept-Encoding", "gzip").send()
	raw.wantContent(bomb)
	assert.Empty(t, raw.Header.Get("Content-Encoding"), "a reader's client would unpack it")
	p.staysUnderTheCap()
}

// Responses are counted, not timed. A redirect that queued behind a flood would wait for one whole round of it.
func TestFloodsDoNotStarveRedirects(t *testing.T) {
	const flooders, redirects = 32, 20
	code := strings.Repeat("\nfunc f(a int) string { return `x` + g(a<<1, \"y\") }", 2000)
	for name, costly := range map[string]func(*suite, apitypes.Item) (*response, error){
		"passwords": func(s *suite, gated apitypes.Item) (*response, error) {
			return s.post(gated.ShortURL).header(apitypes.HeaderPassword, "sesame").do()
		},
		"highlighting": func(s *suite, _ apitypes.Item) (*response, error) {
			made, err := s.put("/a.go").as(s.AdminKey).body(unique("// unseen") + code).do()
			if err != nil {
				return nil, err
			}
			return s.get(made.location()).inBrowser().do()
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, s := serve(t)
			link, gated := s.link(nil), s.paste(fields{"password": "sesame"})
			var served atomic.Int64
			var flood errgroup.Group
			flooding, stop := context.WithCancel(t.Context())
			defer stop()
			for range flooders {
				flood.Go(func() error {
					for flooding.Err() == nil {
						a, err := costly(s, gated)
						if err != nil {
							return err
						}
						if a.StatusCode == http.StatusOK {
							served.Add(1)
						}
					}
					return nil
				})
			}
			s.await("the flood is being served", func() bool { return served.Load() > 0 })
			before := served.Load()
			for range redirects {
				assert.Equal(t, link.URL, s.destination(shortPath(link)))
			}
			assert.Less(t, served.Load()-before, int64(redirects*flooders/2))
			stop()
			require.NoError(t, flood.Wait())
			p.staysUnderTheCap()
		})
	}
}
