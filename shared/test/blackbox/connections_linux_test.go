package blackbox

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/host/server/datadir"
)

const expectContinue = "Expect: 100-continue\r\n"

func write(t *testing.T, conn net.Conn, text string) {
	_, err := io.WriteString(conn, text)
	require.NoError(t, err)
}

// Python's http.client, among others, reads nothing until it has sent everything.
func TestAnEarlyErrorReachesAClientThatGoesOnSending(t *testing.T) {
	p, _ := serve(t)
	body := strings.Repeat("x", 32*mib) // more than the kernel buffers
	for _, headers := range []string{"", "Connection: close\r\n", expectContinue} {
		conn := p.dial(head("PUT /a", headers+contentLength(len(body))) + body)
		assert.Equal(t, 413, statusFrom(t, conn), headers)
	}
}

func TestBodiesBeyondAnAddressesShareAreRejected(t *testing.T) {
	p, s := serve(t)
	largest := head("POST /api/v1/paste", expectContinue+contentLength(4*mib))
	first, second := p.dial(largest), p.dial(largest)
	require.Equal(t, 100, statusFrom(t, first))
	require.Equal(t, 100, statusFrom(t, second))

	waiting := []net.Conn{
		p.dial(largest),
		p.dial(head("PUT /a", expectContinue+contentLength(mib))),
		p.dial(head("POST /", expectContinue+contentLength(mib)+"Content-Type: multipart/form-data; boundary=x\r\n")),
		p.dial(head("POST /-/new", expectContinue+contentLength(mib))),
	}
	assert.Equal(t, 100, statusFrom(t, p.dialFrom(otherAddress(2), largest)), "another address")
	withKey := head("POST /api/v1/paste", expectContinue+contentLength(4*mib)+"Authorization: Bearer "+s.owner.Key+"\r\n")
	assert.Equal(t, 100, statusFrom(t, p.dial(withKey)), "a user at the same address")
	assert.Equal(t, 201, statusFrom(t, p.dial(head("PUT /a", contentLength(4))+"text")), "a small body")
	for i, conn := range waiting {
		assert.Equal(t, 429, statusFrom(t, conn), i)
	}

	require.NoError(t, first.Close())
	assert.Equal(t, 100, statusFrom(t, p.dial(largest)))
}

func TestAnAddressWithTooManyConnectionsLosesItsOldestIdleOne(t *testing.T) {
	p, _ := serve(t)
	busy := p.dial(head("PUT /a", expectContinue+contentLength(4)))
	require.Equal(t, 100, statusFrom(t, busy))
	oldest := p.dial(head("HEAD /-/health", ""))
	require.Equal(t, 200, statusFrom(t, oldest))
	for range 1100 {
		require.Equal(t, 200, statusFrom(t, p.dial(head("HEAD /-/health", ""))))
	}

	_, _ = io.WriteString(oldest, head("HEAD /-/health", "")) // may already fail
	_, err := oldest.Read(make([]byte, 1))
	assert.Error(t, err)
	write(t, busy, "text")
	assert.Equal(t, 201, statusFrom(t, busy))
}

func TestAStoppingServerRedirectsUntilUploadsHaveFinished(t *testing.T) {
	p, s := serve(t)
	link := s.link(nil)
	upload := p.dial(head("PUT /a", expectContinue+contentLength(4)))
	require.Equal(t, 100, statusFrom(t, upload))

	require.NoError(t, p.command.Process.Signal(syscall.SIGTERM))
	s.await("the server is stopping", func() bool { return strings.Contains(p.log(), `"stopping"`) })
	assert.Equal(t, http.StatusFound, statusFrom(t, p.dial(head("GET "+shortPath(link), ""))))
	latecomer := p.dial(head("PUT /b", expectContinue+contentLength(4)))
	require.Equal(t, 100, statusFrom(t, latecomer))

	write(t, upload, "text")
	assert.Equal(t, 201, statusFrom(t, upload))
	require.NoError(t, p.command.Wait())
	assert.NotContains(t, p.log(), "still running", "a request that began later is not waited for")
	p.start()
}

func TestPartsThatAKillCutShortAreCollected(t *testing.T) {
	p, s := serve(t)
	content := randomBytes(mib)
	upload := s.beginUpload(len(content), nil)
	part, err := url.Parse(upload.Parts[0].URL)
	require.NoError(t, err)
	halfWritten := func() bool {
		found, err := filepath.Glob(filepath.Join(p.data, datadir.BlobsDir, "*", "*", ".tmp-*"))
		require.NoError(t, err)
		return found != nil
	}
	p.dial(head("PUT "+part.RequestURI(), contentLength(len(content))) + content[:mib/2])
	s.await("the part is being written", halfWritten)

	require.NoError(t, p.command.Process.Kill())
	require.Error(t, p.command.Wait())
	p.start()
	s.await("the part is collected", func() bool { return !halfWritten() })
	s.sendParts(upload, content, upload.Parts...)
	s.post("/api/v1/uploads/"+upload.ID+"/complete").as(upload.Token).want(200, 202)
}

func TestManyClientsThatDoNotReadLeaveLittleInTheKernel(t *testing.T) {
	p, s := serve(t)
	for range 16 {
		require.Equal(t, 200, statusFrom(t, p.dial(head("HEAD /-/health", ""))))
	}
	conn := p.dial(head("GET "+rawPath(s.upload(randomBytes(20*mib), nil)), ""))
	// The server's end of the connection, and the bytes that it has queued.
	queue := regexp.MustCompile(fmt.Sprintf(`:%04X \w+:%04X 01 (\w+):`, conn.RemoteAddr().(*net.TCPAddr).Port, conn.LocalAddr().(*net.TCPAddr).Port))
	var queued int64
	s.await("the server's writes block", func() bool {
		before := queued
		if found := queue.FindStringSubmatch(readFile(t, "/proc/net/tcp")); found != nil {
			queued, _ = strconv.ParseInt(found[1], 16, 64)
		}
		return queued > 0 && queued == before
	})
	assert.Less(t, queued, int64(512*kib))
}
