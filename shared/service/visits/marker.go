package visits

import (
	"context"
	"fmt"
	"time"

	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

// A marker outlasts the 14 days that an event can wait in the queue, and then in the dead-letter queue.
const markerLife = 30 * 24 * time.Hour

// marker is how far a lane of one log has been counted.
type marker struct {
	Done uint64 `cbor:"2,keyasint"` // the incarnation of the last item
}

// CountLog counts the visits of the named log once, however often it is committed.
//
// Items go in a fixed order, and each transaction moves a marker past those that it counts.
// So a repeat carries on where the last attempt stopped, even if some items have ended since.
func (t *Store) CountLog(ctx context.Context, b *Batch, log string, now time.Time) error {
	return t.count(ctx, b, func(l lane, c chunk) error {
		key := kv.Key{Partition: fmt.Sprintf("tallied#%d#%d#%s", l.home.Digit, l.number, record.Digest(log))}
		records, err := l.home.Store.Get(ctx, kv.Strong, append(c.keys(), key)...)
		if err != nil {
			return err
		}
		stored := records[len(c)]
		progress, err := record.Value[marker](stored)
		if err != nil {
			return err
		}
		for _, seen := range c {
			if seen.Ref.UID <= progress.Done {
				seen.visits = nil
			}
		}
		moved := record.Put(key, marker{c[len(c)-1].Ref.UID}).If(stored.Version).WithExpiry(now.Add(markerLife))
		return c.commit(ctx, l.home.Store, records, moved)
	})
}
