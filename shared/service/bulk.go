package service

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
	"snip/shared/storage/region"
)

// bulkWorkers returns a group for the calls to storage of one import or export.
func (s *Service) bulkWorkers() *errgroup.Group {
	workers := new(errgroup.Group)
	workers.SetLimit(s.tuning.BulkCalls)
	return workers
}

// change is writes that must be committed together.
type change struct {
	home   *region.Region
	writes []kv.Write
}

// occupy returns the writes that put an item in place of what held its name. other is what holds
// the same spelling as an alias if the item is a code, or the reverse; neither may come to hide the other.
func (s *Service) occupy(ch catalog.Change, other catalog.Entry) []kv.Write {
	now := s.Now()
	writes := s.Catalog.Writes(ch, now)
	if ch.New.Alias {
		return append(writes, s.Catalog.FreeName(ch.New.ID, other, now)...)
	}
	return append(writes, catalog.AliasUnchanged(ch.New.ID, other))
}

// commitAll packs changes into as few commits as the store takes, and makes them side by side.
// When it fails, any of the changes may have been made.
func (s *Service) commitAll(ctx context.Context, changes []change) error {
	// A record that one change writes would fail another's check, and the write's own condition stands in for that.
	written := map[kv.Key]bool{}
	for _, ch := range changes {
		for _, w := range ch.writes {
			written[w.Key] = written[w.Key] || w.Op != kv.OpCheck
		}
	}
	commits := s.bulkWorkers()
	for len(changes) > 0 {
		home, size := changes[0].home, 0
		var writes []kv.Write
		for ; len(changes) > 0 && changes[0].home == home; changes = changes[1:] {
			next := changes[0].writes
			for _, w := range next {
				size += len(w.Value)
			}
			if len(writes) > 0 && (len(writes)+len(next) > kv.MaxWrites || size > kv.MaxCommitBytes) {
				break
			}
			for _, w := range next {
				if w.Op != kv.OpCheck || !written[w.Key] && !slices.ContainsFunc(writes, func(o kv.Write) bool { return o.Key == w.Key }) {
					writes = append(writes, w)
				}
			}
		}
		commits.Go(func() error { return s.Catalog.Commit(ctx, home, writes...) })
	}
	return commits.Wait()
}
