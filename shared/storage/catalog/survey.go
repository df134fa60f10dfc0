package catalog

import (
	"context"
	"slices"

	"snip/shared/domain/item"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
	"snip/shared/storage/region"
)

// NameSet is what holds many names, read in few calls. Items that are about to be written
// can be added to it, so that each of a batch is judged as if those before it were in.
type NameSet struct{ slots map[slot]Entry }

// LoadNames adds to into what their homes hold for every reading of the names. It keeps what into already knows.
func (c *Catalog) LoadNames(ctx context.Context, into *NameSet, names []string) error {
	if into.slots == nil {
		into.slots = make(map[slot]Entry, 2*len(names))
	}
	byHome := map[*region.Region][]slot{}
	for _, name := range names {
		for _, s := range candidatesFor(name).slots {
			if _, known := into.slots[s]; !known {
				into.slots[s], byHome[c.home(s)] = Entry{}, append(byHome[c.home(s)], s)
			}
		}
	}
	for home, slots := range byHome {
		for chunk := range slices.Chunk(slots, kv.MaxKeys) {
			entries, err := read(ctx, home.Store.Get, kv.Strong, chunk...)
			if err != nil {
				return err
			}
			for i, e := range entries {
				into.slots[chunk[i]] = e
			}
		}
	}
	return nil
}

// Slots is Catalog.Holders for a surveyed name.
func (s *NameSet) Slots(name string) (exact, alias Entry) {
	return s.slots[exactSlot(name)], s.slots[aliasSlot(name)]
}

// Shadowed returns the other items, live or not, that a visitor to a name reaches
// while nothing holds it: those without its last punctuation or its extension.
func (s *NameSet) Shadowed(name string) []*item.Item {
	var items []*item.Item
	r := candidatesFor(name)
	for i := 2; i < len(r.slots); i++ { // the first two are the name's own
		if e := s.slots[r.slots[i]]; e.Item != nil && (i < r.anyKind || e.Kind == item.Paste) {
			items = append(items, e.Item)
		}
	}
	return items
}

// Add notes an item as if it were stored.
func (s *NameSet) Add(it *item.Item) { s.slots[slotOf(it)] = Entry{Item: it} }

// AliasUnchanged returns the check that keeps a new code from hiding an alias that is made at the same moment.
func AliasUnchanged(name string, alias Entry) kv.Write {
	return kv.Check(aliasSlot(name).key(), alias.Version)
}

// ImportMarker says that something was once brought in, and as which item. Like a claim on a name, it outlasts the item.
type ImportMarker struct {
	Entry   // empty once the item has ended
	key     kv.Key
	version kv.Version
}

func importMarkerKey(digest string) kv.Key { return kv.Key{Partition: "receipt#" + digest} }

// Exists reports whether the receipt was ever issued.
func (r *ImportMarker) Exists() bool { return r.version != 0 }

// Put returns the write that makes the receipt out to an item, on the condition that it is as it was read.
func (r *ImportMarker) Put(it *item.Item) kv.Write {
	r.Entry = Entry{Item: it}
	return record.Put(r.key, RefOf(it)).If(r.version)
}

// ImportMarkers returns the receipt for each digest, issued or not.
func (c *Catalog) ImportMarkers(ctx context.Context, at *region.Region, digests ...string) (map[string]*ImportMarker, error) {
	markers := make(map[string]*ImportMarker, len(digests))
	for chunk := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(digests))), kv.MaxKeys) {
		keys := make([]kv.Key, len(chunk))
		for i, digest := range chunk {
			keys[i] = importMarkerKey(digest)
		}
		records, err := at.Store.Get(ctx, kv.Strong, keys...)
		if err != nil {
			return nil, err
		}
		var issued []*ImportMarker
		var refs []Ref
		for i, r := range records {
			ref, err := record.Value[Ref](r)
			if err != nil {
				return nil, err
			}
			if markers[chunk[i]] = (&ImportMarker{key: keys[i], version: r.Version}); r.Exists() {
				issued, refs = append(issued, markers[chunk[i]]), append(refs, ref)
			}
		}
		entries, err := c.GetMany(ctx, refs)
		if err != nil {
			return nil, err
		}
		for i, e := range entries {
			issued[i].Entry = e
		}
	}
	return markers, nil
}
