package service

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"snip/shared/domain/item"
	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
)

// SweepInterval is how often each host runs Sweep.
const SweepInterval = 15 * time.Minute

const (
	sweepPage    = 500
	sweepWorkers = 32
	// Records of revisions can be large, and these are read at once.
	revisionsPerRead = 25
)

// SweepResult is what one sweep did.
type SweepResult struct {
	Seen   int // due records
	Failed int // of those, left for the next sweep
}

// Sweep ends the local region's items whose time has come, and erases the bytes of
// all that have ended. It reads only due records, and is safe to run at any time and at once with itself.
func (s *Service) Sweep(ctx context.Context) (SweepResult, error) {
	s.unpacked.InvalidateAll() // it is not told of deletions
	var swept SweepResult
	var firstFailure error
	// Pastes go first, so that a backlog of links cannot keep bytes around.
	for _, kind := range []item.Kind{item.Paste, item.Link} {
		for _, queue := range s.Catalog.Queues(kind) {
			if err := s.sweepQueue(ctx, queue, &swept); firstFailure == nil {
				firstFailure = err
			}
		}
	}
	return swept, firstFailure
}

// sweepQueue carries on past a record that fails, and returns the first such failure.
func (s *Service) sweepQueue(ctx context.Context, queue string, swept *SweepResult) error {
	var firstFailure error
	var mu sync.Mutex
	for after := ""; ; {
		dues, err := s.Catalog.DueTasks(ctx, queue, after, s.Now(), sweepPage)
		if err != nil {
			return fmt.Errorf("read the sweep's queue: %w", err)
		}
		var workers errgroup.Group
		workers.SetLimit(sweepWorkers)
		for _, due := range dues {
			workers.Go(func() error {
				err := s.settle(ctx, due)
				mu.Lock()
				defer mu.Unlock()
				if swept.Seen++; err != nil {
					swept.Failed++
				}
				return err
			})
		}
		if err := workers.Wait(); firstFailure == nil {
			firstFailure = err
		}
		if len(dues) < sweepPage {
			return firstFailure
		}
		after = dues[len(dues)-1].Key.Sort
	}
}

func (s *Service) settle(ctx context.Context, due catalog.CleanupTask) error {
	if due.Staged {
		abandoned, err := s.Catalog.Abandon(ctx, due)
		if _, kept := kv.AsConflict(err); kept {
			return nil
		} else if err != nil {
			return err
		}
		return s.erase(ctx, abandoned)
	}
	if due.Ref.ID == "" {
		return s.erase(ctx, due)
	}
	// The item is retired on the condition that it is unchanged, so one whose life was just extended stays whole.
	return kv.RetryOnConflict(ctx, func() error {
		e, err := s.Catalog.GetSlot(ctx, due.Ref)
		now := s.Now()
		switch {
		case err != nil:
			return err
		case !due.Ref.Is(e.Item):
			return s.eraseIfStillDue(ctx, due)
		case e.Live(now):
			return s.nudge(ctx, e.Item)
		}
		remains, erasable := s.Catalog.CleanupFor(e.Item, now)
		if err := s.Catalog.Apply(ctx, catalog.Change{Old: e}, now); err != nil || !erasable {
			return err
		}
		return s.erase(ctx, remains)
	})
}

// eraseIfStillDue checks that the record was not moved since it was read, as by a last view whose download must finish.
func (s *Service) eraseIfStillDue(ctx context.Context, due catalog.CleanupTask) error {
	current, err := s.regions.Local.Store.Get(ctx, kv.Strong, due.Key)
	if err != nil || current[0].Version != due.Version {
		return err
	}
	// The counts went with the item, unless it was the store's TTL that dropped that.
	return s.erase(ctx, due, kv.Delete(due.Ref.VisitsKey()))
}

// nudge moves on an upload whose event may have been lost.
func (s *Service) nudge(ctx context.Context, it *item.Item) error {
	if it.Upload == nil {
		return nil
	}
	if s.uploaded != nil {
		s.uploaded(it.Content.Blob.Name)
		return nil
	}
	_, err := s.Finalize(ctx, it.Content.Blob.Name)
	return err
}

// erase deletes bytes before the records that lead to them, so that a failure leaves nothing out of reach.
func (s *Service) erase(ctx context.Context, due catalog.CleanupTask, also ...kv.Write) error {
	for more := due.Revisions; more; {
		revisions, err := s.Catalog.EarlierRevisions(ctx, due.Ref, math.MaxInt32, revisionsPerRead)
		if err != nil {
			return err
		}
		for _, r := range revisions {
			if err := s.deleteBlob(ctx, r.Content.Blob); err != nil {
				return err
			}
		}
		if more = len(revisions) > 0; more {
			if err := s.Catalog.DeleteRevisions(ctx, due.Ref, revisions); err != nil {
				return err
			}
		}
	}
	if err := s.deleteBlob(ctx, due.Blob); err != nil {
		return err
	}
	return s.regions.Local.Store.Commit(ctx, append(also, kv.Delete(due.Key))...)
}

func (s *Service) deleteBlob(ctx context.Context, ref item.BlobRef) error {
	if ref.Name == "" {
		return nil
	}
	blobs, err := s.blobsOf(ref)
	if err != nil {
		return err
	}
	return blobs.Delete(ctx, ref.Name)
}
