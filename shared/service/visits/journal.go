package visits

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"

	"snip/shared/budget"
	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

const (
	// shelves splits the journal by item, so that reading one item's visits, or
	// folding all of them at once, takes a small part of it. It is part of the stored format.
	shelves = 128
	// A line takes under a kilobyte, so these keep to the store's limits.
	linesPerPage  = 350
	pagesPerQuery = 32
	// queryBytes is what to reserve for reading that many pages.
	queryBytes = 4 << 20
)

// lastPageKey holds the number of the last page, which never goes back.
var lastPageKey = kv.Key{Partition: "pages"}

// journal holds visits durably until they are folded into their items' counts. Appending
// a visit costs a thirtieth of updating a count, which can then be done once for many.
type journal struct {
	store kv.Store
	// filled says which shelves may have pages.
	filled [shelves]atomic.Bool
	// originBytes is about how much of each shelf is origins, whose length visitors choose.
	originBytes [shelves]atomic.Int64
	busy        atomic.Bool // the last flush had busyVisits

	folding   chan struct{} // a lock on folds, which a caller can give up waiting for
	busyCalls atomic.Uint64 // of Fold
}

func newJournal(s kv.Store) *journal {
	j := &journal{store: s, folding: make(chan struct{}, 1)}
	for shelf := range j.filled {
		j.filled[shelf].Store(true) // by an earlier process
	}
	return j
}

// page is one record of the journal. A shelf's pages are written in the order of their numbers.
type page struct {
	Number uint64 `cbor:"1,keyasint"`
	Lines  []line `cbor:"2,keyasint"`
	// Origins are those that the lines refer to, which are usually few.
	Origins []origin `cbor:"3,keyasint"`

	shelf int
}

// line is visits to one item from one origin.
type line struct {
	_           struct{} `cbor:",toarray"`
	Incarnation uint64
	ID          string
	Alias       bool
	Version     kv.Version
	Owner       string
	Origin      int
	N           int64
}

func (l line) subject() subject {
	return subject{catalog.Ref{ID: l.ID, Alias: l.Alias, UID: l.Incarnation}, l.Version, l.Owner}
}

func (p *page) visits(l line) visits { return visits{&p.Origins[l.Origin], l.N, p.Number} }

func (p *page) add(l line, from origin) {
	if l.Origin = slices.Index(p.Origins, from); l.Origin < 0 {
		l.Origin, p.Origins = len(p.Origins), append(p.Origins, from)
	}
	p.Lines = append(p.Lines, l)
}

func (p *page) originBytes() (bytes int64) {
	const besidesReferrer = 20
	for _, o := range p.Origins {
		bytes += int64(besidesReferrer + len(o.Referrer))
	}
	return bytes
}

func (p *page) key() kv.Key {
	return kv.Key{Partition: shelfName(p.shelf), Sort: pageName(p.Number)}
}

func pageName(number uint64) string { return fmt.Sprintf("%016x", number) }

// By other bits than a batch's lanes go by, so that one shelf fills them all.
func shelfOf(incarnation uint64) int { return int(incarnation / lanes % shelves) }

func shelfName(shelf int) string { return "journal#" + strconv.Itoa(shelf) }

func (j *journal) lastPage(ctx context.Context) (uint64, error) {
	last, _, err := record.Get[uint64](ctx, j.store, lastPageKey)
	return last, err
}

// append stores pages, which must be in order and come after all others. Repeating it does no harm.
func (j *journal) append(ctx context.Context, pages []*page) error {
	for len(pages) > 0 {
		var writes []kv.Write
		for size := 0; len(writes) < min(len(pages), kv.MaxWrites-1) && size < kv.MaxCommitBytes-kv.MaxValueBytes; {
			next := pages[len(writes)]
			put := record.Put(next.key(), next)
			writes, size = append(writes, put), size+len(put.Value)
		}
		written := pages[:len(writes)]
		last := record.Put(lastPageKey, pages[len(pages)-1].Number) // of them all, or a repeat could take it back
		if err := j.store.Commit(ctx, append(writes, last)...); err != nil {
			return err
		}
		for _, p := range written {
			j.filled[p.shelf].Store(true)
			j.originBytes[p.shelf].Add(p.originBytes())
		}
		pages = pages[len(written):]
	}
	return nil
}

// read shows a shelf's pages after the given one to visit, oldest first, until it returns false.
func (j *journal) read(ctx context.Context, shelf int, afterPage uint64, visit func(*page) bool) error {
	for after := pageName(afterPage); ; {
		pages, next, err := record.Page[*page](ctx, j.store, kv.Query{Partition: shelfName(shelf), After: after, Limit: pagesPerQuery})
		for _, p := range pages {
			if p.shelf = shelf; !visit(p) {
				return nil
			}
		}
		if after = next; after == "" {
			return err
		}
	}
}

// addTo adds to an item's counts the visits that they do not yet include. It keeps no page.
func (j *journal) addTo(ctx context.Context, counts *storedCounts, incarnation uint64) error {
	if err := budget.Reserve(ctx, queryBytes); err != nil {
		return err
	}
	return j.read(ctx, shelfOf(incarnation), counts.LastPage, func(p *page) bool {
		for _, l := range p.Lines {
			if l.Incarnation == incarnation {
				counts.add(p.Origins[l.Origin], l.N)
			}
		}
		return true
	})
}
