package visits

import (
	"context"
	"sync"
	"time"

	"snip/shared/storage/catalog"
)

// Interval is how often Counter.Flush and Tally.Fold are to be called, neither waiting for the other.
const Interval = time.Second

// maxSightings bounds the memory that waits for a flush.
const maxSightings = 100_000

// Counter adds up visits in memory, so that a redirect does not wait for a write.
type Counter struct {
	journal *journal

	mu        sync.Mutex
	room      sync.Cond
	sightings *sightings
	failing   bool // the last flush did

	flushing sync.Mutex
	lastPage uint64  // 0 until it has been read from the journal
	unsent   []*page // kept until they are known to be stored
}

// NewCounter returns the one counter of a tally that NewJournaledStore made.
func NewCounter(t *Store) *Counter {
	c := &Counter{journal: t.journal, sightings: newSightings(0)}
	c.room.L = &c.mu
	return c
}

// Count notes one visit. When distinct visits have come faster than they can be stored, it waits for room.
// While the store is failing it drops the excess instead, so that links keep working.
func (c *Counter) Count(e catalog.Entry, v Visitor) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.sightings.lines) >= maxSightings {
		if c.failing {
			return
		}
		c.room.Wait()
	}
	c.sightings.add(e, v.clipped())
}

// Flush stores in the journal every visit noted so far. After a failure they wait for the next call.
func (c *Counter) Flush(ctx context.Context, now time.Time) (err error) {
	c.flushing.Lock()
	defer c.flushing.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.failing = err != nil
		c.room.Broadcast()
	}()
	if c.lastPage == 0 {
		if c.lastPage, err = c.journal.lastPage(ctx); err != nil {
			return err
		}
	}
	if err := c.send(ctx); err != nil {
		return err
	}
	seen := c.takeSightings()
	c.journal.busy.Store(seen.total >= busyVisits)
	c.unsent = seen.pages(c.lastPage, now)
	c.lastPage += uint64(len(c.unsent))
	return c.send(ctx)
}

func (c *Counter) takeSightings() *sightings {
	c.mu.Lock()
	defer c.mu.Unlock()
	seen := c.sightings
	c.sightings = newSightings(len(seen.lines) * 9 / 8)
	c.room.Broadcast()
	return seen
}

func (c *Counter) send(ctx context.Context) error {
	err := c.journal.append(ctx, c.unsent)
	if err == nil {
		c.unsent = nil
	}
	return err
}
