//go:build memorycap

package blackbox

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/format/apitypes"
	"snip/shared/host/server/datadir"
)

const (
	slowestRedirect = 500 * time.Millisecond
	// A virtual machine now and then stalls whole for about that long, so one redirect of a load may take this.
	slowestOutlier = 2 * time.Second
)

// Each load comes from one anonymous address, within its rate, to a server with default settings.
func TestUnderAMemoryCap(t *testing.T) {
	for _, load := range []struct {
		name string
		run  func(*capped)
	}{
		{"whole bodies", wholeBodies},
		{"stalled bodies", stalledBodies},
		{"empty tags", emptyTags},
		{"new referrers", newReferrers},
		{"passwords", rightPasswords},
		{"slow readers", slowReaders},
		{"pages and QR codes", pagesAndCodes},
		{"busy connections", busyConnections},
		{"unfinished headers", unfinishedHeaders},
		{"idle connections", idleConnections},
	} {
		t.Run(load.name, func(t *testing.T) {
			p, target := launchWrapped(t, capMemory(t, 400*mib))
			c := &capped{suite: newSuite(t, target), process: p}
			c.visited = c.link(nil)
			touchFreeMemory(t)
			stop := c.timeRedirects()
			defer func() {
				times, err := stop()
				require.NoError(t, err, "a redirect failed")
				slices.Sort(times)
				slowest, others := times[len(times)-1], times[:len(times)-1]
				t.Logf("peak memory %d MiB, slowest of %d redirects %s", p.peakMemory()/mib, len(times), slowest.Round(time.Millisecond))
				assert.Less(t, slowest, slowestOutlier)
				assert.Less(t, slices.Max(others), slowestRedirect)
			}()
			load.run(c)
		})
	}
}

// touchFreeMemory has a virtual machine's host back the pages that a load is about to use.
// It takes back idle ones, and their next touch then stalls every process for up to half a second.
func touchFreeMemory(t *testing.T) {
	pages, err := syscall.Mmap(-1, 0, 1024*mib, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_POPULATE)
	require.NoError(t, err)
	require.NoError(t, syscall.Munmap(pages))
}

// capped is a server under a cap, and a suite from another address than the load's.
type capped struct {
	*suite
	*process
	visited apitypes.Item
}

// timeRedirects visits a link on a new connection, over and over, until stop is called and it has done so twice.
func (c *capped) timeRedirects() (stop func() ([]time.Duration, error)) {
	ctx, cancel := context.WithCancel(c.Context())
	var visitor sync.WaitGroup
	var times []time.Duration
	var err error
	visitor.Go(func() {
		for ; (ctx.Err() == nil || len(times) < 2) && err == nil; time.Sleep(20 * time.Millisecond) {
			began := time.Now()
			var status int
			if status, err = c.exchange(otherAddress(200), head("GET "+shortPath(c.visited), "")); err == nil && status != http.StatusFound {
				err = fmt.Errorf("status %d", status)
			}
			times = append(times, time.Since(began))
		}
	})
	return func() ([]time.Duration, error) {
		cancel()
		visitor.Wait()
		return times, err
	}
}

// exchange sends one request on a connection of its own. Like curl, it reads while it sends.
func (c *capped) exchange(from *net.Dialer, request string) (status int, err error) {
	conn, err := from.Dial("tcp", c.address)
	if err != nil {
		return 0, err
	}
	defer io.Closer(conn).Close()
	if err := conn.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		return 0, err
	}
	go sendInPieces(conn, request)
	return readStatus(bufio.NewReader(conn))
}

// sendInPieces never copies a whole request. A failure shows in the response.
func sendInPieces(conn net.Conn, request string) {
	_, _ = io.Copy(conn, io.LimitReader(strings.NewReader(request), int64(len(request))))
}

func readStatus(from *bufio.Reader) (status int, err error) {
	response, err := http.ReadResponse(from, nil)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return response.StatusCode, err
}

// flood sends n requests at once, taking them in turn, and counts the responses by status.
func (c *capped) flood(n int, requests ...string) map[int]int {
	var mu sync.Mutex
	var all sync.WaitGroup
	statuses := map[int]int{}
	for i := range n {
		all.Go(func() {
			status, err := c.exchange(otherAddress(1), requests[i%len(requests)])
			assert.NoError(c, err)
			mu.Lock()
			defer mu.Unlock()
			statuses[status]++
		})
	}
	all.Wait()
	c.Logf("responses by status: %v", statuses)
	assert.Zero(c, statuses[http.StatusInternalServerError])
	return statuses
}

func withBody(request, headers, body string) string {
	return head(request, headers+contentLength(len(body))) + body
}

// largeBodies returns a request of 4 MB for each way in which a body is read.
func (c *capped) largeBodies() []string {
	paste, text := c.paste(nil), strings.Repeat("x", 4_000_000)
	const multipart, form = "Content-Type: multipart/form-data; boundary=b\r\n", "Content-Type: " + urlEncoded + "\r\n"
	inPart := func(name string) string {
		return "--b\r\nContent-Disposition: form-data; name=" + name + "\r\n\r\n" + text + "\r\n--b--\r\n"
	}
	object := `{"content":"` + text + `"}`
	return []string{
		withBody("POST /api/v1/paste", "", object),
		head("POST /api/v1/paste", "Transfer-Encoding: chunked\r\n") + fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(object), object),
		withBody("PATCH "+apiPath(paste), "Authorization: Bearer "+paste.Token+"\r\n", object),
		withBody("POST /api/v1/reports", "", `{"reason":"`+text+`"}`),
		withBody("POST "+pagePath(paste), form, "password="+text),
		withBody("POST /-/new", multipart, inPart("content")),
		withBody("POST /-/sign-in", form, "key="+text),
		withBody("POST /api/api_post.php", form, "api_option=paste&api_paste_code="+text),
		withBody("POST /documents", multipart, inPart("data")),
		withBody("POST /", multipart, inPart("file")),
		withBody("PUT /a", "", text),
	}
}

func wholeBodies(c *capped) {
	assert.Positive(c, c.flood(200, c.largeBodies()...)[http.StatusCreated])
}

func stalledBodies(c *capped) {
	requests := c.largeBodies()
	for i := range 200 {
		request := requests[i%len(requests)]
		go sendInPieces(c.dial(""), request[:len(request)-20])
	}
	c.othersCreateFor(12 * time.Second) // past the time for which the excess waits
}

func (c *capped) othersCreateFor(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(time.Second) {
		c.post("/api/v1/paste").json(fields{"content": strings.Repeat("x", 3*mib)}).noRetry().want(201)
	}
}

func emptyTags(c *capped) {
	tags := func(n int) string {
		return withBody("POST /api/v1/paste", "", `{"content":"x","tags":[`+strings.Repeat(`"",`, n)+`""]}`)
	}
	assert.Zero(c, c.flood(40, tags(1_000_000), tags(400_000))[http.StatusCreated])
}

// repeat sends requests on each of some connections, one after another, for as long as next gives any.
func (c *capped) repeat(connections int, next func(number int64) string) (completed int64) {
	var sent, done atomic.Int64
	var all sync.WaitGroup
	for range connections {
		conn := c.dial("")
		all.Go(func() {
			for responses := bufio.NewReader(conn); ; done.Add(1) {
				request := next(sent.Add(1))
				if request == "" {
					return
				}
				_, err := io.WriteString(conn, request)
				if err == nil {
					_, err = readStatus(responses)
				}
				if !assert.NoError(c, err) {
					return
				}
			}
		})
	}
	all.Wait()
	return done.Load()
}

func newReferrers(c *capped) {
	link, end := c.link(nil), time.Now().Add(40*time.Second)
	visits := c.repeat(32, func(number int64) string {
		if time.Now().After(end) {
			return ""
		}
		return head("GET "+shortPath(link), fmt.Sprintf("User-Agent: %s\r\nReferer: https://%0235d/\r\n", browserAgent, number))
	})
	assert.Equal(c, 5, c.flood(5, head("GET "+visitsPath(link), "Authorization: Bearer "+link.Token+"\r\n"))[http.StatusOK])
	assert.Equal(c, visits, c.awaitVisits(link, visits).Total)

	records, err := os.Stat(filepath.Join(c.data, datadir.RecordsFile))
	require.NoError(c, err)
	c.Logf("%d visits, and %d KiB of records", visits, records.Size()/kib)
	assert.Less(c, records.Size(), int64(16*mib))
}

func rightPasswords(c *capped) {
	own, others := c.paste(fields{"password": "sesame"}), c.paste(fields{"password": "sesame"})
	var flood sync.WaitGroup
	flood.Go(func() {
		assert.Positive(c, c.flood(200, head("POST "+pagePath(own), apitypes.HeaderPassword+": sesame\r\n"))[http.StatusOK])
	})
	defer flood.Wait()
	var slowest time.Duration
	for range 10 {
		time.Sleep(200 * time.Millisecond)
		began := time.Now()
		c.post(others.ShortURL).header(apitypes.HeaderPassword, "sesame").noRetry().want(200)
		slowest = max(slowest, time.Since(began))
	}
	c.Logf("slowest open from another address: %s", slowest.Round(time.Millisecond))
	assert.Less(c, slowest, time.Second)
}

// largestTexts makes pastes that are too many for the caches, of text that swells in JSON and in HTML.
func (c *capped) largestTexts(options fields) (pastes []apitypes.Item) {
	for range 60 {
		pastes = append(pastes, c.paste(with(options, fields{"content": unique("text") + strings.Repeat("<\"\n", mib/3-10)})))
	}
	return pastes
}

func slowReaders(c *capped) {
	large, gated := c.upload(randomBytes(20*mib), nil), c.paste(fields{"content": randomText(mib), "max_views": 1000})
	// A small window, so that the responses stay in the server and not in the kernel.
	from := otherAddress(1)
	from.Control = func(_, _ string, conn syscall.RawConn) (err error) {
		_ = conn.Control(func(fd uintptr) { err = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF, 4*kib) })
		return err
	}
	for _, paste := range c.largestTexts(fields{}) {
		for _, request := range []string{
			head("GET "+apiPath(paste), ""), head("GET /documents/"+paste.ID, ""), head("GET "+rawPath(paste), ""),
			head("GET "+rawPath(large), "Range: bytes=1-\r\n"), head("POST "+pagePath(gated), "Accept: text/html\r\n"),
		} {
			for range 3 {
				c.dialFrom(from, strings.Repeat(request, 8))
			}
		}
	}
	c.othersCreateFor(12 * time.Second)
	c.get(large.RawURL).noRetry().want(200)
}

func randomText(size int) string { return fmt.Sprintf("%x", randomBytes(size/2)) }

func pagesAndCodes(c *capped) {
	var requests []string
	for _, paste := range c.largestTexts(fields{"name": "a.go"}) {
		requests = append(requests, head("GET "+pagePath(paste), "Accept: text/html\r\n"), head("GET "+pagePath(paste)+"/qr.png", ""))
	}
	assert.Positive(c, c.flood(900, requests...)[http.StatusOK])
}

// Requests that are too small to reserve memory, sent ahead of their responses.
func busyConnections(c *capped) {
	paste := c.paste(fields{"content": strings.Repeat("func f() {}\n", 400), "name": "a.go"})
	requests := strings.Repeat(head("GET /", "")+head("GET "+pagePath(paste), "Accept: text/html\r\n")+head("GET /"+unique("missing"), ""), 20)
	var all sync.WaitGroup
	for range 1000 {
		conn := c.dial("")
		all.Go(func() {
			go sendInPieces(conn, requests+head("GET /", "Connection: close\r\n"))
			_, err := io.Copy(io.Discard, conn)
			assert.NoError(c, err)
		})
	}
	all.Wait()
}

func unfinishedHeaders(c *capped) {
	var short strings.Builder
	for i := range 5000 {
		short.WriteString(strconv.FormatInt(int64(i), 36) + ":\n")
	}
	for _, headers := range []string{short.String(), short.String()[:3900], "Long: " + strings.Repeat("x", 30*kib) + "\r\n"} {
		for range 2000 {
			c.dial("GET /a HTTP/1.1\r\n" + headers)
		}
	}
	c.othersCreateFor(2 * time.Second)
}

// Ten addresses, since one may not keep so many.
func idleConnections(c *capped) {
	visit := head("GET "+shortPath(c.visited), "")
	ticks := func() int {
		before := c.processorTicks()
		c.repeat(16, func(number int64) string {
			if number > 100_000 {
				return ""
			}
			return visit
		})
		return c.processorTicks() - before
	}
	alone := ticks()
	for i := range 10_000 {
		require.Equal(c, http.StatusFound, statusFrom(c.T, c.dialFrom(otherAddress(2+i%10), visit)))
	}
	time.Sleep(2 * time.Second) // for the collector's limit to follow
	crowded := ticks()
	c.Logf("redirects took %d ticks alone, and %d beside idle connections", alone, crowded)
	assert.Less(c, crowded, alone*3/2)
}

// processorTicks returns the time that the process has run, in user and kernel mode.
func (p *process) processorTicks() (ticks int) {
	for _, field := range strings.Fields(readFile(p.t, fmt.Sprintf("/proc/%d/stat", p.command.Process.Pid)))[13:15] {
		n, err := strconv.Atoi(field)
		require.NoError(p.t, err)
		ticks += n
	}
	return ticks
}
