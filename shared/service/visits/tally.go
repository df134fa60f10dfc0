package visits

import (
	"context"
	"slices"

	"snip/shared/domain/item"
	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
	"snip/shared/storage/region"
)

// Store keeps the stored counts.
type Store struct {
	regions *region.Set
	catalog *catalog.Catalog
	journal *journal // nil unless a Counter can feed the tally
}

// NewStore returns a tally of the catalog's items that is fed from logs, by Commit.
func NewStore(regions *region.Set, items *catalog.Catalog) *Store {
	return &Store{regions: regions, catalog: items}
}

// NewJournaledStore returns a tally that a Counter feeds. There must be only one to a store.
func NewJournaledStore(regions *region.Set, items *catalog.Catalog) *Store {
	t := NewStore(regions, items)
	t.journal = newJournal(regions.Local.Store)
	return t
}

// Counts returns an item's visits so far, with those that are still in the journal.
func (t *Store) Counts(ctx context.Context, e catalog.Entry) (Counts, error) {
	home, key := t.catalog.Home(e.Item).Store, catalog.RefOf(e.Item).VisitsKey()
	counts, _, err := record.Get[storedCounts](ctx, home, key)
	for err == nil && t.journal != nil {
		if err := t.journal.addTo(ctx, &counts, e.UID); err != nil {
			return Counts{}, err
		}
		// A page is deleted only after it is in the counts, so none was missed unless they have moved on.
		var latest storedCounts
		if latest, _, err = record.Get[storedCounts](ctx, home, key); latest.LastPage == counts.LastPage {
			break
		}
		counts = latest
	}
	return counts.Counts, err
}

// CountsOf returns the visits of each of many distinct items, as the nearest replica has them.
// It leaves out those that are still in the journal: call CatchUp or CatchUpBriefly first.
func (t *Store) CountsOf(ctx context.Context, items []*item.Item) ([]Counts, error) {
	all := make([]Counts, 0, len(items))
	for some := range slices.Chunk(items, kv.MaxKeys) {
		keys := make([]kv.Key, len(some))
		for i, it := range some {
			keys[i] = catalog.RefOf(it).VisitsKey()
		}
		records, err := t.regions.GetNearest(ctx, kv.Strong, keys...)
		if err != nil {
			return nil, err
		}
		for _, r := range records {
			counts, err := record.Value[Counts](r)
			if err != nil {
				return nil, err
			}
			all = append(all, counts)
		}
	}
	return all, nil
}

// InitialCounts returns what to commit with a new item that has had visits elsewhere.
func InitialCounts(it *item.Item, counts Counts) []kv.Write {
	if counts.Total == 0 && counts.Bots == 0 {
		return nil
	}
	return []kv.Write{record.Put(catalog.RefOf(it).VisitsKey(), counts)}
}
