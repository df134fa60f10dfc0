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
	partitions = 8
)

// Batch is visits that are to be counted together. The zero value is empty.
type Batch struct {
	items map[uint64]*itemVisits       // by UID
	dims  map[visitorOnDay]*dimensions // a cache, since parsing a user agent is slow
}

type visitorOnDay struct {
	Visitor
	day int64
}

// itemVersion is the item that was visited, as the visitor found it.
type itemVersion struct {
	Ref     catalog.Ref
	Version kv.Version // 0 once the item is known to have ended
	Owner   string
}

type itemVisits struct {
	itemVersion
	visits []increment
	total  int64 // once counted
}

// Add adds one visit.
func (b *Batch) Add(e catalog.Entry, v Visitor, at time.Time) {
	if b.dims == nil {
		b.dims = map[visitorOnDay]*dimensions{}
	}
	key := visitorOnDay{v.truncated(), at.Unix() / (24 * 60 * 60)}
	dims, known := b.dims[key]
	if !known {
		dims = new(key.dimensions(at))
		b.dims[key] = dims
	}
	b.add(itemVersion{catalog.RefOf(e.Item), e.Version, e.Owner}, increment{dims: dims, n: 1})
}

func (b *Batch) add(to itemVersion, v increment) {
	if b.items == nil {
		b.items = map[uint64]*itemVisits{}
	}
	it := b.items[to.Ref.UID]
	if it == nil {
		it = &itemVisits{itemVersion: to}
		b.items[to.Ref.UID] = it
	}
	if last := len(it.visits) - 1; last >= 0 && it.visits[last].dims == v.dims {
		it.visits[last].n += v.n
	} else {
		it.visits = append(it.visits, v)
	}
}

// partition is a part of a batch that is counted in order, in parallel with the others.
type partition struct {
	home   *region.Region
	number uint64
}

// chunk is the items of one transaction.
type chunk []*itemVisits

// count gives each chunk of a batch to commit until there is no conflict, and then ranks the new totals.
func (s *Store) count(ctx context.Context, b *Batch, commit func(partition, chunk) error) error {
	byPartition := map[partition][]*itemVisits{}
	for _, uid := range slices.Sorted(maps.Keys(b.items)) {
		it := b.items[uid]
		p := partition{s.catalog.HomeRegionOf(it.Ref), uid % partitions}
		byPartition[p] = append(byPartition[p], it)
	}
	var group errgroup.Group
	for p, items := range byPartition {
		group.Go(func() error {
			for _, c := range chunks(items) {
				if err := kv.RetryOnConflict(ctx, func() error { return commit(p, c) }); err != nil {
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
	for _, it := range b.items {
		if it.Owner != "" && it.total > 0 {
			ranks[it.Owner] = append(ranks[it.Owner], Rank{it.Ref, it.total})
		}
	}
	for owner, ranked := range ranks {
		if err := s.UpdateRanking(ctx, owner, ranked...); err != nil {
			return err
		}
	}
	return nil
}

// chunks splits items into transactions. A transaction may name a key only once,
// so two items that have held one alias go in different ones.
func chunks(items []*itemVisits) (all []chunk) {
	start, keys := 0, map[kv.Key]bool{}
	for i, it := range items {
		key := it.Ref.Key()
		if keys[key] || len(keys) == itemsPerCommit {
			all, start = append(all, items[start:i]), i
			clear(keys)
		}
		keys[key] = true
	}
	return append(all, items[start:])
}

func (c chunk) countKeys() []kv.Key {
	keys := make([]kv.Key, len(c))
	for i, it := range c {
		keys[i] = it.Ref.VisitsKey()
	}
	return keys
}

// commit adds the visits to the counts, which were read from c.countKeys. If that changes any, it makes the other writes too.
func (c chunk) commit(ctx context.Context, to kv.Store, stored []kv.Record, also ...kv.Write) error {
	var writes []kv.Write
	for i, it := range c {
		counts, err := record.Value[storedCounts](stored[i])
		if err != nil {
			return err
		}
		if it.Version != 0 && counts.apply(it.visits) {
			writes = append(writes, record.Put(stored[i].Key, counts).If(stored[i].Version))
			if !stored[i].Exists() { // perhaps because the item has ended, and then nothing would remove these counts
				writes = append(writes, kv.Check(it.Ref.Key(), it.Version))
			}
		}
		it.total = counts.Total
	}
	if len(writes) == 0 {
		return nil
	}
	err := to.Commit(ctx, append(writes, also...)...)
	if conflict, ok := kv.AsConflict(err); ok {
		return cmp.Or(c.refreshVersions(conflict), err)
	}
	return err
}

// refreshVersions takes the new version of each item that has changed since its visit, or 0 if it has ended.
func (c chunk) refreshVersions(conflict *kv.ConflictError) error {
	for _, it := range c {
		if found, changed := conflict.Found[it.Ref.Key()]; changed {
			e, err := catalog.ParseEntry(found)
			if err != nil {
				return err
			}
			if it.Version = 0; it.Ref.Is(e.Item) {
				it.Version = e.Version
			}
		}
	}
	return nil
}
