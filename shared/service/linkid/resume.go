package linkid

import (
	"bytes"
	"context"
	"strconv"
	"time"

	"snip/shared/domain/fault"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
	"snip/shared/storage/region"
)

// A copy of a counter cannot know how far the original went, nor any other copy. So each
// resumes at a point that only depends on the time, and that moves faster than ids are issued.
const (
	headStart    = 1 << 32
	idsPerSecond = 5000
	// The point gets here after 12 years, and the rest is left for issuing.
	lastResume = space / 8 * 7
)

// Counter is the stored state of one region's ids.
type Counter struct {
	Key   []byte    `cbor:"1,keyasint"`
	Next  uint64    `cbor:"2,keyasint"`
	Began time.Time `cbor:"3,keyasint"`
}

func counterKey(digit int) kv.Key { return kv.Key{Partition: "ids#" + strconv.Itoa(digit)} }

// homeOf returns where a digit's counter is kept. The primary keeps those of regions that this service lacks.
func homeOf(regions *region.Set, digit int) kv.Store {
	if r := regions.ByDigit(digit); r != nil {
		return r.Store
	}
	return regions.Primary.Store
}

// Counters returns the counter of each digit that has one.
func (g *Generator) Counters(ctx context.Context, regions *region.Set) (map[int]Counter, error) {
	// This makes the key, if need be, under which ids will be issued after the counters are saved.
	if _, err := g.Next(ctx); err != nil {
		return nil, err
	}
	counters := map[int]Counter{}
	for digit := 1; digit <= 9; digit++ {
		c, version, err := record.Get[Counter](ctx, homeOf(regions, digit), counterKey(digit))
		if err != nil {
			return nil, err
		}
		if version != 0 {
			counters[digit] = c
		}
	}
	return counters, nil
}

// Resume carries on from a saved counter, past every id that it or a copy of it can have issued by now.
// A region that has issued more under a key of its own keeps that key.
func (g *Generator) Resume(ctx context.Context, regions *region.Set, digit int, saved Counter, now time.Time) error {
	if digit < 1 || digit > 9 || len(saved.Key) != keyBytes || saved.Next > space {
		return fault.New(fault.Invalid, "an id counter needs a region from 1 to 9, a key of %d bytes and a count within the ids that exist", keyBytes)
	}
	next := headStart + uint64(max(now.Sub(saved.Began).Seconds(), 0)*idsPerSecond)
	if next < saved.Next { // ids were issued faster than the point moves
		next = saved.Next + headStart
	}
	if next > lastResume {
		return nil // a new key is all that is left
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.next = g.end // gives up the lease
	return record.Update(ctx, homeOf(regions, digit), counterKey(digit), func(c *Counter) error {
		switch {
		case bytes.Equal(c.Key, saved.Key):
			c.Next = max(c.Next, next)
		case c.Next <= saved.Next:
			*c = Counter{Key: saved.Key, Next: next, Began: saved.Began}
		}
		return nil
	})
}
