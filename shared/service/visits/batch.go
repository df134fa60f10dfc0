package visits

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
	"snip/shared/storage/region"
)

const (
	// Each item takes up to two writes, and its counts up to 70 KB.
	itemsPerCommit = 40
	// Changing this would let a log that was counted before an upgrade be counted again after it.
	lanes = 8
)

// Batch is visits that are to be counted together. The zero value is empty.
type Batch struct {
	items   map[uint64]*visited      // by incarnation
	origins map[visitorOnDay]*origin // which are slow to work out
}

type visitorOnDay struct {
	Visitor
	day int64
}

// subject is what a visit was to, as the visitor found it.
type subject struct {
	Ref     catalog.Ref
	Version kv.Version // 0 once the item is known to have ended
	Owner   string
}

type visited struct {
	subject
	visits []visits
	total  int64 // once counted
}

// Add notes a visit.
func (b *Batch) Add(e catalog.Entry, v Visitor, at time.Time) {
	if b.origins == nil {
		b.origins = map[visitorOnDay]*origin{}
	}
	key := visitorOnDay{v.clipped(), at.Unix() / (24 * 60 * 60)}
	from, known := b.origins[key]
	if !known {
		from = new(key.origin(at))
		b.origins[key] = from
	}
	b.add(subject{catalog.RefOf(e.Item), e.Version, e.Owner}, visits{origin: from, n: 1})
}

func (b *Batch) add(to subject, v visits) {
	if b.items == nil {
		b.items = map[uint64]*visited{}
	}
	seen := b.items[to.Ref.UID]
	if seen == nil {
		seen = &visited{subject: to}
		b.items[to.Ref.UID] = seen
	}
	if last := len(seen.visits) - 1; last >= 0 && seen.visits[last].origin == v.origin {
		seen.visits[last].n += v.n
	} else {
		seen.visits = append(seen.visits, v)
	}
}

// lane is a share of a batch that is counted in order, apart from the others.
type lane struct {
	home   *region.Region
	number uint64
}

// chunk is the items of one transaction.
type chunk []*visited

// count gives each chunk of a batch to commit until it settles, and then ranks the new totals.
func (t *Store) count(ctx context.Context, b *Batch, commit func(lane, chunk) error) error {
	byLane := map[lane][]*visited{}
	for _, incarnation := range slices.Sorted(maps.Keys(b.items)) {
		seen := b.items[incarnation]
		l := lane{t.catalog.HomeOf(seen.Ref), incarnation % lanes}
		byLane[l] = append(byLane[l], seen)
	}
	var group errgroup.Group
	for l, items := range byLane {
		group.Go(func() error {
			for _, c := range chunks(items) {
				if err := kv.RetryOnConflict(ctx, func() error { return commit(l, c) }); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}

	ranks := map[string][]Rank{}
	for _, seen := range b.items {
		if seen.Owner != "" && seen.total > 0 {
			ranks[seen.Owner] = append(ranks[seen.Owner], Rank{seen.Ref, seen.total})
		}
	}
	for owner, ranked := range ranks {
		if err := t.UpdateRanking(ctx, owner, ranked...); err != nil {
			return err
		}
	}
	return nil
}

// chunks splits items into transactions. A transaction may name a key only once,
// so two items that have held one alias go in different ones.
func chunks(items []*visited) (all []chunk) {
	start, keys := 0, map[kv.Key]bool{}
	for i, seen := range items {
		key := seen.Ref.Key()
		if keys[key] || len(keys) == itemsPerCommit {
			all, start = append(all, items[start:i]), i
			clear(keys)
		}
		keys[key] = true
	}
	return append(all, items[start:])
}

// keys returns those of the items' counts.
func (c chunk) keys() []kv.Key {
	keys := make([]kv.Key, len(c))
	for i, seen := range c {
		keys[i] = seen.Ref.VisitsKey()
	}
	return keys
}

// commit adds the visits to the counts, which were read from c.keys. If that changes any, it makes the other writes too.
func (c chunk) commit(ctx context.Context, to kv.Store, stored []kv.Record, also ...kv.Write) error {
	var writes []kv.Write
	for i, seen := range c {
		counts, err := record.Value[storedCounts](stored[i])
		if err != nil {
			return err
		}
		if seen.Version != 0 && counts.take(seen.visits) {
			writes = append(writes, record.Put(stored[i].Key, counts).If(stored[i].Version))
			if !stored[i].Exists() { // perhaps because the item has ended, and then nothing would remove these counts
				writes = append(writes, kv.Check(seen.Ref.Key(), seen.Version))
			}
		}
		seen.total = counts.Total
	}
	if len(writes) == 0 {
		return nil
	}
	err := to.Commit(ctx, append(writes, also...)...)
	if conflict, lost := kv.AsConflict(err); lost {
		return cmp.Or(c.catchUp(conflict), err)
	}
	return err
}

// catchUp takes the new version of each item that has changed since its visit, or 0 if it has ended.
func (c chunk) catchUp(conflict *kv.ConflictError) error {
	for _, seen := range c {
		if found, changed := conflict.Found[seen.Ref.Key()]; changed {
			e, err := catalog.ParseEntry(found)
			if err != nil {
				return err
			}
			if seen.Version = 0; seen.Ref.Is(e.Item) {
				seen.Version = e.Version
			}
		}
	}
	return nil
}
