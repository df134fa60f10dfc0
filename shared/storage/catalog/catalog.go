// Package catalog files items in the store: under their names, in their owner's
// list, and in the queue that the sweep works from. A cache stands in front.
//
// It knows where things are kept. Who may see or change them is for package service.
package catalog

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/storage/kv"
	"snip/shared/storage/region"
)

// ErrNotFound is the one answer for an item that never was, has ended, or may not be known of.
var ErrNotFound error = fault.New(fault.NotFound, "there is no such item; it may have expired or been deleted")

// Tuning is what differs between the hosts in how items are kept.
type Tuning struct {
	// IndexShards spreads each owner's list over partitions, and QueueShards each of the sweep's queues.
	// One partition takes about 500 creates a second. Both are part of the stored format.
	IndexShards, QueueShards int
	// InlineBytes is the most that a paste may pack to and still be kept in its record.
	InlineBytes int
	// RecordsLinger says that backups keep records after their erasure, which they never do for blobs.
	RecordsLinger bool
	// BufferBytes is the most of a request's body that is held in memory before it streams to a blob.
	BufferBytes int
	// CacheBytes bounds the cache of items.
	CacheBytes uint64
	// BulkCalls is how many calls one import or export has under way. Many share a sync
	// on the binary; on AWS they would outrun the partitions of the owner's list.
	BulkCalls int
	// Lag is how long a cached read is trusted. It is zero where this process is the only
	// writer, and so can keep its caches exact.
	Lag time.Duration
}

// Embedded suits the binary, where a file costs more syncs than a large record.
var Embedded = Tuning{IndexShards: 1, QueueShards: 1, InlineBytes: 128 << 10, BufferBytes: 256 << 10, CacheBytes: 48 << 20, BulkCalls: 100}

// Lambda suits the functions of a stack with that many regions. Every replica bills
// a record's size, so S3 becomes the cheaper place sooner when there are several.
func Lambda(regions int) Tuning {
	return Tuning{
		IndexShards: 4, QueueShards: 32, InlineBytes: max(7<<10/regions, 2<<10), RecordsLinger: true,
		BufferBytes: 4 << 20, CacheBytes: 16 << 20, BulkCalls: 6, Lag: 2 * time.Second,
	}
}

// Catalog is safe for concurrent use.
type Catalog struct {
	regions *region.Set
	tuning  Tuning
	cache   *otter.Cache[slot, cached]
}

// Entry is an item as it was read, with the version that a change to it must still find.
// Its Item is nil when the name has no record.
type Entry struct {
	*item.Item
	Version kv.Version
}

// New returns the catalog kept in the regions' stores.
func New(regions *region.Set, tuning Tuning) *Catalog {
	return &Catalog{regions: regions, tuning: tuning, cache: newCache(tuning.CacheBytes)}
}

// Home returns the region that takes every write about the item.
func (c *Catalog) Home(it *item.Item) *region.Region { return c.home(slotOf(it)) }

// HomeOf is Home for a reference.
func (c *Catalog) HomeOf(ref Ref) *region.Region { return c.home(ref.slot()) }

func (c *Catalog) home(s slot) *region.Region {
	if s.alias {
		return c.regions.Primary
	}
	return c.regions.Home(s.name)
}

// Commit applies writes at a region. Writes that touch an item must come this way, so that the cache learns of them.
func (c *Catalog) Commit(ctx context.Context, at *region.Region, writes ...kv.Write) error {
	// A caller who hangs up must not make Commit return before the write lands, or the old item could be cached again.
	err := at.Store.Commit(context.WithoutCancel(ctx), writes...)
	// Even a Commit that reports failure may have been applied.
	for _, w := range writes {
		if s, isItem := slotAt(w.Key); isItem && w.Op != kv.OpCheck {
			c.cache.Invalidate(s)
		}
	}
	return err
}
