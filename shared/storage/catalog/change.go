package catalog

import (
	"cmp"
	"context"
	"slices"
	"time"

	"snip/shared/domain/item"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

// expiryGrace is how long after its end the store may drop an item that the sweep never came for.
const expiryGrace = 7 * 24 * time.Hour

// Change is one step in the life of a name: a create, an edit or an end.
// A create over an ended item ends that one too.
type Change struct {
	Old Entry      // as it was read; empty when the name had no record
	New *item.Item // nil to end Old
	// EraseNow has the bytes of an item that ends wait for nobody's download.
	EraseNow bool
	// ReuseVersion is what Reusable returned, for a new link that has Reuse set.
	ReuseVersion kv.Version
}

// Apply commits a change, and any other writes, at the item's home.
// It returns a kv.ConflictError when the name's record is no longer ch.Old.
func (c *Catalog) Apply(ctx context.Context, ch Change, now time.Time, also ...kv.Write) error {
	return c.Commit(ctx, c.Home(cmp.Or(ch.New, ch.Old.Item)), append(c.Writes(ch, now), also...)...)
}

// Writes returns everything that a change must commit together. The item's own record comes first.
func (c *Catalog) Writes(ch Change, now time.Time) []kv.Write {
	writes := append(make([]kv.Write, 0, 4), ownRecord(ch).If(ch.Old.Version))
	if ch.New != nil && !ch.New.Tombstone {
		writes = c.appendDerived(writes, ch.New, ch.ReuseVersion)
	}
	old := ch.Old.Item
	if old == nil || old.Tombstone {
		return writes
	}

	switch ref := RefOf(old); {
	case !ref.Is(ch.New):
		writes = append(writes, kv.Delete(ref.VisitsKey()))
		task, _ := c.CleanupFor(old, now)
		if ch.EraseNow {
			task.Key = c.cleanupKey(old, immediately)
		}
		if task.hasBytes() {
			writes = append(writes, record.Put(task.Key, task))
		}
	case old.Kind == item.Paste && ch.New.Revision > old.Revision:
		writes = append(writes, PutRevision(ref, item.Revision{Number: old.Revision, Content: *old.Content}))
	}
	for _, stale := range c.appendDerived(nil, old, 0) {
		if !slices.ContainsFunc(writes, func(w kv.Write) bool { return w.Key == stale.Key }) {
			writes = append(writes, kv.Delete(stale.Key))
		}
	}
	return writes
}

func ownRecord(ch Change) kv.Write {
	it := ch.New
	if it == nil {
		old := ch.Old.Item
		if old.Owner == "" {
			return kv.Delete(slotOf(old).key())
		}
		it = old.ToTombstone()
	}
	put := record.Put(slotOf(it).key(), it)
	// An owned item's record is also the claim on its name, which outlasts it.
	if end := it.End(); !end.IsZero() && it.Owner == "" {
		return put.WithExpiry(end.Add(expiryGrace))
	}
	return put
}

// appendDerived adds the records that exist for as long as the item is as it is.
func (c *Catalog) appendDerived(writes []kv.Write, it *item.Item, reuse kv.Version) []kv.Write {
	if it.Owner != "" && !it.ViewsExhausted() {
		writes = append(writes, record.Put(c.indexKey(it), it.Summary()))
	}
	if at := nextCleanup(it); !at.IsZero() {
		writes = append(writes, record.Put(c.cleanupKey(it, at), newCleanupTask(it)))
	}
	if it.Reuse {
		writes = append(writes, record.Put(reuseKey(it.Owner, it.URL), RefOf(it)).If(reuse))
	}
	if it.Upload != nil {
		writes = append(writes, record.Put(uploadKey(it.Content.Blob.Name), RefOf(it)))
	}
	return writes
}

// nextCleanup returns when the sweep must see to the item, or zero if never.
func nextCleanup(it *item.Item) time.Time {
	if it.Upload != nil && it.Upload.Completed() {
		return it.Upload.CompletedAt // in case the event that should make it ready was lost
	}
	if it.ViewsExhausted() {
		return it.RetainUntil
	}
	return it.End()
}

// FreeName returns the writes that leave nothing under exactly this name, not even a claim. holder is what was read there.
func (c *Catalog) FreeName(name string, holder Entry, now time.Time) []kv.Write {
	key := exactSlot(name).key()
	if holder.Item == nil {
		return []kv.Write{kv.Check(key, 0)}
	}
	writes := c.Writes(Change{Old: holder}, now)
	writes[0] = kv.Delete(key).If(holder.Version)
	return writes
}
