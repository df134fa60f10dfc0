package server

import (
	"context"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"snip/shared/budget"
	"snip/shared/domain/access"
	"snip/shared/http/httpx"
)

const (
	// maxConnsPerNetwork bounds what one peer's connections take: about 20 KiB each when idle, and several times that when not.
	maxConnsPerNetwork = 1000
	// A network's first few connections keep the kernel's large buffers, which make a download cheaper.
	bufferedConnsPerNetwork = 16
	// Those past this many yield the processor before each request. Otherwise a client that sends
	// requests without waiting for responses gets a whole time slice on each, and others queue behind them all.
	unyieldingConnsPerNetwork = 64
)

// connections is the server's open connections.
type connections struct {
	proxies proxyTrust
	memory  *budget.Memory

	mu        sync.Mutex
	byNetwork map[string][]*conn // oldest first
}

func newConnections(proxies proxyTrust, memory *budget.Memory) *connections {
	return &connections{proxies: proxies, memory: memory, byNetwork: map[string][]*conn{}}
}

func networkOf(address string) string {
	return access.Caller{Address: httpx.ParseAddress(address)}.AddressKey()
}

type connListener struct {
	net.Listener
	conns *connections
}

func (l connListener) Accept() (net.Conn, error) {
	for {
		accepted, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		peer := accepted.RemoteAddr().String()
		c := &conn{Conn: accepted, tcp: accepted.(*net.TCPConn), all: l.conns, network: networkOf(peer)}
		open, excess := l.conns.add(c, l.conns.proxies.trusts(httpx.ParseAddress(peer)))
		if open > bufferedConnsPerNetwork {
			limitUnsent(c.tcp)
		}
		c.yields = open > unyieldingConnsPerNetwork
		if excess != nil {
			_ = excess.closeNow() // its peer may have closed it first
		}
		if excess != c {
			return c, nil
		}
	}
}

// add returns how many connections c's network now has and, if that is too many, the one to close: its oldest idle one, which may be c.
func (cs *connections) add(c *conn, unlimited bool) (count int, excess *conn) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.byNetwork[c.network] = append(cs.byNetwork[c.network], c)
	open := cs.byNetwork[c.network]
	if unlimited || len(open) <= maxConnsPerNetwork {
		return len(open), nil
	}
	return len(open), open[slices.IndexFunc(open, (*conn).idle)]
}

func (cs *connections) remove(c *conn) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	open := cs.byNetwork[c.network]
	if i := slices.Index(open, c); i >= 0 {
		open = slices.Delete(open, i, i+1)
		cs.byNetwork[c.network] = open
	}
	if len(open) == 0 {
		delete(cs.byNetwork, c.network)
	}
}

type connKey struct{}

// newContext is made once for a connection, so that its requests need none of their own.
func (cs *connections) newContext(ctx context.Context, accepted net.Conn) context.Context {
	c := accepted.(*conn)
	ctx, c.reservation = cs.memory.NewReservation(ctx, func() string { return networkOf(c.client) })
	return context.WithValue(ctx, connKey{}, c)
}

func (*connections) onStateChange(c net.Conn, state http.ConnState) {
	if state == http.StateIdle {
		c.(*conn).endRequest()
	}
}

// serve names each request's client, and holds the request to the limits of its connection.
func (cs *connections) serve(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cs.proxies.resolveClient(r)
		r.Context().Value(connKey{}).(*conn).serve(next, w, r)
	})
}

// request is one that has begun on a connection.
type request struct {
	conn   *conn
	number uint64
}

func (r request) ended() bool { return r.conn.requests.Load() != r.number || r.conn.closed.Load() }

func (cs *connections) inFlight() (requests []request) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, open := range cs.byNetwork {
		for _, c := range open {
			if number := c.requests.Load(); number%2 == 1 {
				requests = append(requests, request{c, number})
			}
		}
	}
	return requests
}

// awaitAll reports whether the requests ended in time. It polls, so that they pay nothing for it.
func awaitAll(requests []request, limit time.Duration) bool {
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if requests = slices.DeleteFunc(requests, request.ended); len(requests) == 0 {
			return true
		}
	}
	return false
}
