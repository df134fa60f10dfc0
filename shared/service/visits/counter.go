package visits

import (
	"context"
	"sync"
	"time"

	"snip/shared/storage/catalog"
)

// Interval is how often Counter.Flush and Store.Compact are to be called, neither waiting for the other.
const Interval = time.Second

// maxBufferedRows bounds the memory that waits for a flush.
const maxBufferedRows = 100_000

// Counter adds up visits in memory, so that a redirect does not wait for a write.
type Counter struct {
	journal *journal

	mu      sync.Mutex
	room    sync.Cond // in hits
	hits    *hitBuffer
	failing bool // the last flush failed

	flushing    sync.Mutex
	loaded      bool // lastSegment has been read from the journal
	lastSegment uint64
	unwritten   []*segment // kept until they are known to be stored
}

// NewCounter returns the one counter of a store that NewJournaledStore made.
func NewCounter(s *Store) *Counter {
	c := &Counter{journal: s.journal, hits: newHitBuffer(0)}
	c.room.L = &c.mu
	return c
}

// Count records one visit. When distinct visits have come faster than they can be stored, it waits for room.
// While the store is failing it drops the excess instead, so that links keep working.
func (c *Counter) Count(e catalog.Entry, v Visitor) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.hits.rows) >= maxBufferedRows {
		if c.failing {
			return
		}
		c.room.Wait()
	}
	c.hits.add(e, v.truncated())
}

// Flush stores in the journal every visit recorded so far. After a failure they wait for the next call.
func (c *Counter) Flush(ctx context.Context, now time.Time) (err error) {
	c.flushing.Lock()
	defer c.flushing.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.failing = err != nil
		c.room.Broadcast()
	}()
	if !c.loaded {
		if c.lastSegment, err = c.journal.lastSegment(ctx); err != nil {
			return err
		}
		c.loaded = true
	}
	if err := c.write(ctx); err != nil {
		return err
	}
	hits := c.takeHits()
	c.journal.busy.Store(hits.total >= busyVisits)
	c.unwritten = hits.segments(c.lastSegment, now)
	c.lastSegment += uint64(len(c.unwritten))
	return c.write(ctx)
}

func (c *Counter) takeHits() *hitBuffer {
	c.mu.Lock()
	defer c.mu.Unlock()
	hits := c.hits
	c.hits = newHitBuffer(len(hits.rows) * 9 / 8)
	c.room.Broadcast()
	return hits
}

func (c *Counter) write(ctx context.Context) error {
	err := c.journal.append(ctx, c.unwritten)
	if err == nil {
		c.unwritten = nil
	}
	return err
}
