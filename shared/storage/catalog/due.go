package catalog

import (
	"context"
	"math/rand/v2"
	"strconv"
	"time"

	"snip/shared/domain/item"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
	"snip/shared/storage/region"
)

// StagingLife is how long bytes may take to get from Stage into an item.
const StagingLife = 24 * time.Hour

// atOnce is when a record is due that need not wait. Were that the present, a clock that ran fast would put it off.
var atOnce = time.UnixMicro(0)

// Due tells the sweep what to erase once an item has ended. It repeats what it
// needs of the item, whose record may be gone by then, and the store never reclaims it.
type Due struct {
	Ref       Ref          `cbor:"1,keyasint,omitzero"`
	Blob      item.BlobRef `cbor:"2,keyasint,omitzero"`
	Revisions bool         `cbor:"3,keyasint,omitzero"`
	// Staged marks a blob that a request may still be writing, and is about to give to an item.
	Staged bool `cbor:"4,keyasint,omitzero"`

	Key     kv.Key     `cbor:"-"`
	Version kv.Version `cbor:"-"`
}

func dueFor(it *item.Item) Due {
	due := Due{Ref: RefOf(it)}
	if it.Kind == item.Paste {
		due.Blob, due.Revisions = it.Content.Blob, it.Revision > 1
	}
	return due
}

func (d Due) hasBytes() bool { return d.Blob.Name != "" || d.Revisions }

// Remains returns the record that an item leaves if it ends now, and whether it has bytes that may go at once.
func (c *Catalog) Remains(it *item.Item, now time.Time) (due Due, erasable bool) {
	due, at := dueFor(it), atOnce
	held := it.HeldUntil.After(now)
	if held {
		at = it.HeldUntil
	}
	due.Key = c.dueKey(it, at)
	return due, due.hasBytes() && !held
}

func (c *Catalog) dueKey(it *item.Item, at time.Time) kv.Key {
	return c.queueKey(c.Home(it), it.Kind, at, it.Incarnation)
}

func (c *Catalog) queueKey(r *region.Region, kind item.Kind, at time.Time, unique uint64) kv.Key {
	return kv.Key{Partition: queueName(r, kind, shardOf(unique, c.tuning.QueueShards)), Sort: sortable(uint64(at.UnixMicro()), unique)}
}

func shardOf(random uint64, shards int) int { return int(random % uint64(shards)) }

func queueName(r *region.Region, kind item.Kind, shard int) string {
	return "due#" + strconv.Itoa(r.Digit) + "#" + string(kind) + "#" + strconv.Itoa(shard)
}

// Queues names the local region's queues for one kind of item.
func (c *Catalog) Queues(kind item.Kind) []string {
	names := make([]string, c.tuning.QueueShards)
	for shard := range names {
		names[shard] = queueName(c.regions.Local, kind, shard)
	}
	return names
}

// Overdue returns up to limit records of a local queue whose time has come, after a sort key.
func (c *Catalog) Overdue(ctx context.Context, queue, after string, now time.Time, limit int) ([]Due, error) {
	records, err := c.regions.Local.Store.Query(ctx, kv.Query{
		Partition: queue, After: after, Before: sortable(uint64(now.UnixMicro() + 1)), Limit: limit,
	})
	if err != nil {
		return nil, err
	}
	dues := make([]Due, len(records))
	for i, r := range records {
		if dues[i], err = record.Value[Due](r); err != nil {
			return nil, err
		}
		dues[i].Key, dues[i].Version = r.Key, r.Version
	}
	return dues, nil
}

// Stage records that a blob is about to be written, so that no crash can leave it uncollected.
// The commit that gives the blob to an item must be at the same region, and include Keep.
func (c *Catalog) Stage(ctx context.Context, at *region.Region, name string, now time.Time) (Due, error) {
	due := Due{Blob: item.BlobRef{Region: at.Digit, Name: name}, Staged: true}
	return commitDue(ctx, at, c.queueKey(at, item.Paste, now.Add(StagingLife), rand.Uint64()), due)
}

// Keep returns the write that takes a staged blob out of the sweep's reach. It fails after Abandon.
func (d Due) Keep() kv.Write { return kv.Delete(d.Key).If(d.Version) }

// Abandon makes a staged blob due at once. It returns a kv.ConflictError if an item
// has kept the blob, which makes it safe after a commit whose outcome is unknown.
func (c *Catalog) Abandon(ctx context.Context, staged Due) (Due, error) {
	at := c.regions.ByDigit(staged.Blob.Region)
	return commitDue(ctx, at, c.queueKey(at, item.Paste, atOnce, rand.Uint64()), Due{Blob: staged.Blob}, staged.Keep())
}

func commitDue(ctx context.Context, at *region.Region, key kv.Key, due Due, also ...kv.Write) (Due, error) {
	put := record.Put(key, due)
	due.Key, due.Version = key, put.Version
	return due, at.Store.Commit(ctx, append(also, put)...)
}
