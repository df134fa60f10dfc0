package visits

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"snip/shared/storage/kv"
)

const (
	// With fewer visits than this between flushes, folding them at once takes a few percent of a core.
	busyVisits = 1000
	// With more, only one shelf is folded in this many calls. Each item's
	// counts are then written once in about nine minutes, however often it is visited.
	busyPace = 4
	// Shelves are folded together until they have this many lines, so that a few visits take few syncs.
	fewLines = 10_000
	// These bound the memory of one fold.
	mostLines       = 250_000
	mostOriginBytes = 8 << 20
	// A shelf with this many bytes of origins is folded out of its turn.
	crowdedOriginBytes = 512 << 10
	// readersPatience runs out only on the backlog that follows heavy load.
	readersPatience = 2 * time.Second
)

// Compact moves visits from a journaled tally's journal into their counts: all of them, or while many are coming in, a share.
func (t *Store) Compact(ctx context.Context) error {
	if !t.journal.busy.Load() {
		return t.CompactAll(ctx)
	}
	for shelf := range shelves {
		if t.journal.originBytes[shelf].Load() >= crowdedOriginBytes {
			if err := t.fold(ctx, shelf, shelf+1); err != nil {
				return err
			}
		}
	}
	calls := t.journal.busyCalls.Add(1)
	if calls%busyPace != 0 {
		return nil
	}
	shelf := int(calls / busyPace % shelves)
	return t.fold(ctx, shelf, shelf+1)
}

// CompactAll folds every visit that is in the journal, if there is one, unless many are coming in.
func (t *Store) CompactAll(ctx context.Context) error {
	if t.journal == nil || t.journal.busy.Load() {
		return nil
	}
	return t.fold(ctx, 0, shelves)
}

// CatchUp is CompactAll for a reader, who is better served by older totals than by a failure:
// an export must work on a full disk too, when it is most wanted.
func (t *Store) CatchUp(ctx context.Context) {
	if err := t.CompactAll(ctx); err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "counts lack the latest visits", "error", err)
	}
}

// CatchUpBriefly is CatchUp for a reader who would rather not wait for a long backlog.
func (t *Store) CatchUpBriefly(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, readersPatience)
	defer cancel()
	t.CatchUp(ctx)
}

// fold empties the first of a range of shelves, and the others until the journal is busy.
func (t *Store) fold(ctx context.Context, from, to int) (err error) {
	j := t.journal
	select {
	case j.folding <- struct{}{}:
		defer func() { <-j.folding }()
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() {
		for shelf := from; shelf < to && err != nil; shelf++ {
			j.filled[shelf].Store(true)
		}
	}()

	var taken folio
	for shelf := from; shelf < to; shelf++ {
		j.originBytes[shelf].Store(0)
		for more := j.filled[shelf].Swap(false); more; {
			if more, err = taken.fill(ctx, j, shelf); err == nil && (more || taken.lines >= fewLines) {
				err = t.empty(ctx, &taken)
			}
			if err != nil {
				return err
			}
		}
		if j.busy.Load() {
			break
		}
	}
	return t.empty(ctx, &taken)
}

// folio is pages that were read in order to be folded together.
type folio struct {
	Batch
	lines       int
	originBytes int64
	deletions   []kv.Write
}

// fill adds a shelf's pages, and reports whether it had no room for some.
func (f *folio) fill(ctx context.Context, j *journal, shelf int) (full bool, err error) {
	err = j.read(ctx, shelf, 0, func(p *page) bool {
		for _, l := range p.Lines {
			f.add(l.subject(), p.visits(l))
		}
		f.lines, f.deletions = f.lines+len(p.Lines), append(f.deletions, kv.Delete(p.key()))
		f.originBytes += p.originBytes()
		full = f.lines >= mostLines || f.originBytes >= mostOriginBytes
		return !full
	})
	return full, err
}

// empty counts the pages' visits and then deletes the pages. It can be cut short
// at any point, since each item's counts say which pages they already have.
func (t *Store) empty(ctx context.Context, f *folio) error {
	records := t.journal.store
	err := t.count(ctx, &f.Batch, func(_ lane, c chunk) error {
		stored, err := records.Get(ctx, kv.Strong, c.keys()...)
		if err != nil {
			return err
		}
		return c.commit(ctx, records, stored)
	})
	for deletions := range slices.Chunk(f.deletions, kv.MaxWrites) {
		if err == nil {
			err = records.Commit(ctx, deletions...)
		}
	}
	*f = folio{}
	return err
}
