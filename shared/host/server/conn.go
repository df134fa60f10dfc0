package server

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"runtime"
	"sync/atomic"
	"time"

	"snip/shared/budget"
)

const (
	// idleTimeout is how long a client may send or take nothing. A transfer that keeps moving may last any time,
	// which the server's own read and write timeouts cannot express.
	idleTimeout = time.Minute
	// lingerTime is how long the rest of a rejected request is read and thrown away.
	lingerTime = 30 * time.Second
	// maxHeaderLines bounds what the limit on their bytes does not: a line of four bytes takes a hundred in a map.
	maxHeaderLines = 200
)

var errTooManyHeaders = errors.New("the request has too many headers")

// conn is a client's connection. It hides the TCP connection's ReadFrom, which would go round the deadline on writes.
type conn struct {
	net.Conn
	tcp     *net.TCPConn
	all     *connections
	network string // of the peer
	yields  bool

	requests atomic.Uint64 // counts each one's beginning and end, so it is odd during one
	unread   atomic.Bool   // the client may still be sending what will never be used
	closed   atomic.Bool   // by the server, though it may linger
	// headerLines is also seen by the read with which the server watches for a hang-up, which starts just before a handler.
	headerLines atomic.Int64

	// For the goroutine that serves the connection.
	client        string // the current request's address, behind any proxy
	reservation   *budget.Reservation
	writeDeadline time.Time
}

func (c *conn) inRequest() bool { return c.requests.Load()%2 == 1 }

// idle reports whether closing the connection would cut off no request.
func (c *conn) idle() bool { return !c.inRequest() || c.closed.Load() }

// Read counts the lines of a request's head. The server asks for more only when all so far were headers.
func (c *conn) Read(p []byte) (int, error) {
	if c.inRequest() {
		return c.tcp.Read(p)
	}
	if c.headerLines.Load() > maxHeaderLines {
		c.unread.Store(true)
		return 0, errTooManyHeaders
	}
	n, err := c.tcp.Read(p)
	c.headerLines.Add(int64(bytes.Count(p[:n], []byte("\n"))))
	return n, err
}

func (c *conn) Write(p []byte) (int, error) {
	// Moving the deadline costs more than reading the clock, so it is moved once a second at most.
	if time.Until(c.writeDeadline) < idleTimeout-time.Second {
		c.writeDeadline = time.Now().Add(idleTimeout)
		if err := c.tcp.SetWriteDeadline(c.writeDeadline); err != nil {
			return 0, err
		}
	}
	return c.tcp.Write(p)
}

// SetWriteDeadline ignores the server clearing the deadline after each response.
func (c *conn) SetWriteDeadline(t time.Time) error {
	if t.IsZero() {
		return nil
	}
	c.writeDeadline = time.Time{}
	return c.tcp.SetWriteDeadline(t)
}

// CloseWrite is how the server ends a response to a request that it has not read to the end.
func (c *conn) CloseWrite() error {
	c.unread.Store(true)
	return c.tcp.CloseWrite()
}

// Close waits in the background for a client that is still sending to hang up. Closing on unread
// bytes would reset the connection, and the client would lose the response (RFC 9112, section 9.6).
func (c *conn) Close() error {
	c.closed.Store(true)
	if !c.unread.Swap(false) {
		return c.closeNow()
	}
	go func() {
		// Whatever fails, the connection is over.
		_, _ = c.tcp.CloseWrite(), c.tcp.SetReadDeadline(time.Now().Add(lingerTime))
		_, _ = io.Copy(io.Discard, c.tcp)
		_ = c.closeNow()
	}()
	return nil
}

func (c *conn) closeNow() error {
	c.all.remove(c)
	return c.tcp.Close()
}

// serve runs a request, and then gives back the memory that it reserved.
func (c *conn) serve(next http.Handler, w http.ResponseWriter, r *http.Request) {
	if c.yields {
		runtime.Gosched()
	}
	c.client = r.RemoteAddr
	c.headerLines.Store(0)
	c.requests.Add(1)
	defer c.reservation.Release()
	if r.ContentLength != 0 {
		c.unread.Store(true)
		body := &timedBody{ReadCloser: r.Body, conn: c}
		body.extend()
		// On a copy: the server looks at its own request's body to reject one without waiting for it.
		r = new(*r)
		r.Body = body
	}
	next.ServeHTTP(w, r)
}

// endRequest marks a request as read and responded to in full.
func (c *conn) endRequest() {
	c.unread.Store(false)
	c.headerLines.Store(0)
	if c.inRequest() {
		c.requests.Add(1)
	}
}

// timedBody gives each read of a body a deadline, also those by which the server discards what a handler left.
type timedBody struct {
	io.ReadCloser
	conn     *conn
	deadline time.Time
	ended    bool // after which a deadline would cancel the request
}

func (b *timedBody) Read(p []byte) (int, error) {
	if !b.ended && time.Until(b.deadline) < idleTimeout-time.Second {
		b.extend()
	}
	n, err := b.ReadCloser.Read(p)
	b.ended = b.ended || err != nil
	if errors.Is(err, io.EOF) {
		b.conn.unread.Store(false)
	}
	return n, err
}

func (b *timedBody) extend() {
	b.deadline = time.Now().Add(idleTimeout)
	_ = b.conn.SetReadDeadline(b.deadline) // fails only on a closed connection, as the read then will
}
