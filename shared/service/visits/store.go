package visits

import (
	"context"

	"snip/shared/domain/item"
	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
	"snip/shared/storage/region"
)

// Store keeps the counts and each owner's ranking.
type Store struct {
	regions *region.Set
	catalog *catalog.Catalog
	journal *journal // nil unless a Counter can feed the store
}

// NewStore returns a store of the catalog's items that is fed from logs, by CountLog.
func NewStore(regions *region.Set, items *catalog.Catalog) *Store {
	return &Store{regions: regions, catalog: items}
}

// NewJournaledStore returns a store that a Counter feeds. There must be only one for each kv.Store.
func NewJournaledStore(regions *region.Set, items *catalog.Catalog) *Store {
	s := NewStore(regions, items)
	s.journal = newJournal(regions.Local.Store)
	return s
}

// Counts returns an item's visits so far, with those that are still in the journal.
func (s *Store) Counts(ctx context.Context, e catalog.Entry) (Counts, error) {
	home, key := s.catalog.HomeRegion(e.Item).Store, catalog.RefOf(e.Item).VisitsKey()
	counts, _, err := record.Get[storedCounts](ctx, home, key)
	for err == nil && s.journal != nil {
		if err := s.journal.addTo(ctx, &counts, e.UID); err != nil {
			return Counts{}, err
		}
		// A segment is deleted only after it is in the counts, so none was missed unless they have moved on.
		var latest storedCounts
		if latest, _, err = record.Get[storedCounts](ctx, home, key); latest.LastSegment == counts.LastSegment {
			break
		}
		counts = latest
	}
	return counts.Counts, err
}

// CountsOf returns the visits of each of many distinct items, as the nearest replica has them.
// It leaves out those that are still in the journal: call CatchUp or CatchUpBriefly first.
func (s *Store) CountsOf(ctx context.Context, items []*item.Item) ([]Counts, error) {
	keyOf := func(it *item.Item) kv.Key { return catalog.RefOf(it).VisitsKey() }
	return record.GetAll(ctx, s.regions.GetNearest, kv.Strong, items, keyOf, record.Value[Counts])
}

// InitialCounts returns what to commit with a new item that has had visits elsewhere.
func InitialCounts(it *item.Item, counts Counts) []kv.Write {
	if counts.Total == 0 && counts.Bots == 0 {
		return nil
	}
	return []kv.Write{record.Put(catalog.RefOf(it).VisitsKey(), counts)}
}
