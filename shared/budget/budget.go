// Package budget shares something scarce, such as memory or processors, so that no one client can take it all.
package budget

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"snip/shared/domain/fault"
)

const (
	maxWait = 10 * time.Second
	// maxWaiting is for each client, since a request that waits holds a connection.
	maxWaiting = 256
)

var (
	errOverShare = &fault.Error{Kind: fault.RateLimited, Message: "too many of your requests are under way at once; wait and try again", RetryAfter: time.Second}
	errBusy      = &fault.Error{Kind: fault.Unavailable, Message: "the server is busy; try again", RetryAfter: maxWait}
)

// Budget is a semaphore of which each client may hold only a share. A request queues first behind its
// own client's, and only then with everyone's, so a client with many requests delays others by one share.
type Budget struct {
	share int64
	total *semaphore.Weighted

	mu      sync.Mutex
	clients map[string]*client // those that hold or wait
}

type client struct {
	share            *semaphore.Weighted
	holding, waiting int // requests
}

// ClientKey names whose share a request uses: its user's, or if it has none its network's.
func ClientKey(user, network string) string {
	if user == "" {
		return network
	}
	return "user " + user
}

// New returns a budget of total units, of which one client may hold share.
func New(total, share int64) *Budget {
	return &Budget{share: share, total: semaphore.NewWeighted(total), clients: map[string]*client{}}
}

// Acquire waits for n units, or for a whole share if n is more. When the wait is too long it returns
// a fault.RateLimited if the client's own requests are in the way, and a fault.Unavailable if others' are.
func (b *Budget) Acquire(ctx context.Context, name string, n int64) (release func(), err error) {
	return b.acquireWithin(ctx, maxWait, name, n)
}

func (b *Budget) acquireWithin(ctx context.Context, limit time.Duration, name string, n int64) (release func(), err error) {
	n = min(n, b.share)
	c := b.enqueue(name)
	if c == nil {
		return nil, errOverShare
	}
	if err := b.take(ctx, limit, c, n); err != nil {
		b.adjust(name, c, 0, -1)
		return nil, err
	}
	b.adjust(name, c, +1, -1)
	return func() {
		b.total.Release(n)
		c.share.Release(n)
		b.adjust(name, c, -1, 0)
	}, nil
}

func (b *Budget) take(ctx context.Context, limit time.Duration, c *client, n int64) error {
	if !wait(ctx, limit, c.share, n) {
		return errOverShare
	}
	if !wait(ctx, limit, b.total, n) {
		c.share.Release(n)
		return errBusy
	}
	return nil
}

func wait(ctx context.Context, limit time.Duration, s *semaphore.Weighted, n int64) bool {
	if s.TryAcquire(n) {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return s.Acquire(ctx, n) == nil
}

// enqueue returns nil if the client has too many requests waiting.
func (b *Budget) enqueue(name string) *client {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.clients[name]
	if c == nil {
		c = &client{share: semaphore.NewWeighted(b.share)}
		b.clients[name] = c
	}
	if c.waiting == maxWaiting {
		return nil
	}
	c.waiting++
	return c
}

func (b *Budget) adjust(name string, c *client, holding, waiting int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	c.holding += holding
	c.waiting += waiting
	if c.holding+c.waiting == 0 {
		delete(b.clients, name)
	}
}
