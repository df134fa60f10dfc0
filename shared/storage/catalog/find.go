package catalog

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"snip/shared/domain/item"
	"snip/shared/domain/naming"
	"snip/shared/storage/kv"
)

// ResolveCached returns the live item that a visitor means by name, from the cache or a nearby replica.
// Whatever would turn the visitor away is confirmed at the item's home first.
func (c *Catalog) ResolveCached(ctx context.Context, name string, now time.Time) (Entry, error) {
	var e Entry
	var err error
	if naming.IsGenerated(name) { // most visits, and no other reading of the name can come before this one
		var hit bool
		if e, hit = c.fromCache(exactSlot(name), now); !hit {
			e, err = c.readOne(ctx, exactSlot(name), now)
		}
	} else {
		e, err = choose(candidatesFor(name), liveAt(now), func(slots []slot) (Entry, error) { return c.readThrough(ctx, slots, now) })
	}
	if err != nil && !errors.Is(err, ErrNotFound) {
		return Entry{}, err
	}
	if e.Live(now) && e.Visible(now) && !e.Gated() && e.Upload == nil {
		return e, nil
	}
	return c.Resolve(ctx, name, now)
}

// Resolve is Find with every acknowledged change.
func (c *Catalog) Resolve(ctx context.Context, name string, now time.Time) (Entry, error) {
	return choose(candidatesFor(name), liveAt(now), c.homeReader(ctx))
}

// ResolveLiveOrRetained is Resolve, but also finds an item that is held after its last view.
func (c *Catalog) ResolveLiveOrRetained(ctx context.Context, name string, now time.Time) (Entry, error) {
	return choose(candidatesFor(name), liveOrRetainedAt(now), c.homeReader(ctx))
}

// GetExact returns the live or held item with just this id or alias, as its home has it. It is for changes,
// which must not fall on another item because of a stray full stop.
func (c *Catalog) GetExact(ctx context.Context, name string, now time.Time) (Entry, error) {
	var r candidates
	r.add(name)
	r.anyKind = len(r.slots)
	return choose(r, liveOrRetainedAt(now), c.homeReader(ctx))
}

// GetSlot returns whatever now holds the reference's name at its home: that item, another, an ended one, or none.
func (c *Catalog) GetSlot(ctx context.Context, ref Ref) (Entry, error) {
	return c.homeReader(ctx)([]slot{ref.slot()})
}

// GetSlots returns what holds name exactly and what holds it as an alias, live or not.
func (c *Catalog) GetSlots(ctx context.Context, name string) (exact, alias Entry, err error) {
	slots, first := []slot{exactSlot(name), aliasSlot(name)}, c.homeReader(ctx)
	if exact, err = first(slots); err == nil {
		alias, err = first(slots[1:])
	}
	return exact, alias, err
}

// GetMany returns the referenced items as the nearest replica has them, with an empty entry for each that is gone.
func (c *Catalog) GetMany(ctx context.Context, refs []Ref) ([]Entry, error) {
	bySlot := make(map[slot]Entry, len(refs))
	var slots []slot
	for _, ref := range refs {
		if s := ref.slot(); !slices.Contains(slots, s) {
			slots = append(slots, s)
		}
	}
	for chunk := range slices.Chunk(slots, kv.MaxKeys) {
		entries, err := read(ctx, c.regions.GetNearest, kv.Strong, chunk...)
		if err != nil {
			return nil, err
		}
		for i, e := range entries {
			bySlot[chunk[i]] = e
		}
	}
	found := make([]Entry, len(refs))
	for i, ref := range refs {
		if e := bySlot[ref.slot()]; ref.Is(e.Item) {
			found[i] = e
		}
	}
	return found, nil
}

// candidates are the slots that a name may mean, best first. Those past anyKind match only a paste.
type candidates struct {
	slots   []slot
	anyKind int
}

func candidatesFor(name string) candidates {
	var r candidates
	r.add(name)
	// Prose and chat programs leave punctuation on the end of a link.
	trimmed := strings.TrimRight(name, "/.,)")
	if trimmed != name {
		r.add(trimmed)
	}
	r.anyKind = len(r.slots)
	if extension := path.Ext(trimmed); extension != "" {
		r.add(strings.TrimSuffix(trimmed, extension))
	}
	return r
}

func (r *candidates) add(name string) {
	switch {
	case len(name) == naming.PasteLength && naming.IsGenerated(name):
		// Or whoever read a burnt paste could hide that, with its id in another letter case as an alias.
		r.slots = append(r.slots, exactSlot(name))
	case name != "" && len(name) <= naming.MaxNameBytes && utf8.ValidString(name):
		r.slots = append(r.slots, exactSlot(name), aliasSlot(name))
	}
}

func liveAt(now time.Time) func(Entry) bool {
	return func(e Entry) bool { return e.Live(now) }
}

func liveOrRetainedAt(now time.Time) func(Entry) bool {
	return func(e Entry) bool { return e.Live(now) || e.Retained(now) }
}

// choose returns the best reading that exists. first reads the first of the slots that it is given.
func choose(r candidates, exists func(Entry) bool, first func([]slot) (Entry, error)) (Entry, error) {
	// Visitors to a user's ended item must not fall through to someone else's that is spelt nearly alike.
	var firstOwner string
	for i := range r.slots {
		e, err := first(r.slots[i:])
		switch {
		case err != nil:
			return Entry{}, err
		case exists(e) && (firstOwner == "" || firstOwner == e.Owner) && (i < r.anyKind || e.Kind == item.Paste):
			return e, nil
		case e.Item != nil && firstOwner == "":
			firstOwner = e.Owner
		}
	}
	return Entry{}, ErrNotFound
}

// homeReader reads the first of some slots at its home, and in the same call the others that share that home.
func (c *Catalog) homeReader(ctx context.Context) func([]slot) (Entry, error) {
	known := map[slot]Entry{}
	return func(slots []slot) (Entry, error) {
		if e, ok := known[slots[0]]; ok {
			return e, nil
		}
		home := c.home(slots[0])
		var together []slot
		for _, s := range slots {
			if c.home(s) == home && !slices.Contains(together, s) {
				together = append(together, s)
			}
		}
		entries, err := read(ctx, home.Store.Get, kv.Strong, together...)
		for i, e := range entries {
			known[together[i]] = e
		}
		return known[slots[0]], err
	}
}

type getter func(context.Context, kv.Consistency, ...kv.Key) ([]kv.Record, error)

func read(ctx context.Context, get getter, consistency kv.Consistency, slots ...slot) ([]Entry, error) {
	keys := make([]kv.Key, len(slots))
	for i, s := range slots {
		keys[i] = s.key()
	}
	records, err := get(ctx, consistency, keys...)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(records))
	for i, r := range records {
		if entries[i], err = ParseEntry(r); err != nil {
			return nil, err
		}
	}
	return entries, nil
}
