package backup

import (
	"cmp"
	"context"
	"sync"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/naming"
	"snip/shared/service/paging"
	"snip/shared/service/visits"
	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

// Restored is what came of the items and keys in a part of an archive.
type Restored struct {
	Created, Present, Ended int
	Refused                 []RefusedItem
	// Awaited is the pastes whose revision must now be sent as an upload, and then given again.
	Awaited []string
	// Paused is the items that this restore paused or, in case its response was lost, that an earlier one did.
	Paused []string
}

// RefusedItem says why an item was not restored.
type RefusedItem struct{ ID, Reason string }

// Restore adds a part of an archive to what the service holds, and changes nothing that is already here.
// It is safe to repeat.
func (s *Service) Restore(ctx context.Context, caller access.Caller, part Archive) (Restored, error) {
	if err := caller.RequireAdmin(); err != nil {
		return Restored{}, err
	}
	if err := s.restoreAllButItems(ctx, part); err != nil {
		return Restored{}, err
	}

	// Only those that may meet in one name need to go in order.
	byName := map[string][]Saved{}
	for _, saved := range part.Items {
		name := naming.Fold(saved.Item.ID)
		byName[name] = append(byName[name], saved)
	}
	r := &restoration{ranks: map[string][]visits.Rank{}}
	workers := s.newWorkers()
	for _, inOrder := range byName {
		workers.Go(func() error {
			for _, saved := range inOrder {
				step := &restoreStep{Service: s, Saved: saved, actor: caller.Principal, bytes: s.cfg.Contents.NewIncoming()}
				if err := r.count(step, step.run(ctx)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := workers.Wait()
	for owner, ranks := range r.ranks {
		err = cmp.Or(err, s.cfg.Visits.UpdateRanking(ctx, owner, ranks...))
	}
	return r.Restored, err
}

type restoration struct {
	mu sync.Mutex
	Restored
	ranks map[string][]visits.Rank
}

// count returns err unless it is only this item's fault. A paste is counted at its last revision.
func (r *restoration) count(step *restoreStep, err error) error {
	refused := fault.Is(err, fault.Invalid) || fault.Is(err, fault.Conflict)
	if err != nil && !refused {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case step.outcome == awaited:
		r.Awaited = append(r.Awaited, step.Item.ID)
	case step.Withdrawn || !step.isLast():
	case refused:
		r.Refused = append(r.Refused, RefusedItem{step.Item.ID, fault.From(err).Message})
	case step.Item.Tombstone:
	case step.outcome == present:
		r.Present++
	case step.outcome == ended:
		r.Ended++
	default:
		if r.Created++; step.Item.Owner != "" && step.Counts.Total > 0 {
			r.ranks[step.Item.Owner] = append(r.ranks[step.Item.Owner], visits.Rank{Ref: catalog.RefOf(step.Item), Total: step.Counts.Total})
		}
	}
	if step.pausedByRestore && step.isLast() && !refused && (step.outcome == written || step.outcome == present) {
		r.Paused = append(r.Paused, step.Item.ID)
	}
	return nil
}

var errKeyForm = fault.New(fault.Invalid, "a key needs an id, a hash, a user name and a tier of standard, premium or admin")

func (s *Service) restoreAllButItems(ctx context.Context, part Archive) error {
	for digit, counter := range part.Counters {
		if err := s.cfg.LinkIDs.Resume(ctx, s.cfg.Regions, digit, counter, s.cfg.Now()); err != nil {
			return err
		}
	}
	for _, key := range part.Keys {
		_, badUser := naming.UserName(key.User)
		if badUser != nil || key.ID == "" || !paging.IsID(key.ID) || len(key.Hash) != len(record.Digest()) ||
			key.Tier != access.Standard && key.Tier != access.Premium && key.Tier != access.Admin {
			return errKeyForm
		}
		// What is in the way is this key, or this host's own configured admin key, which stays.
		err := s.cfg.Keys.Add(ctx, key)
		if conflict, inUse := kv.AsConflict(err); err != nil && (!inUse || len(conflict.Found) == 0) {
			return err
		}
	}
	return s.restoreModeration(ctx, part.Moderation)
}

func (s *Service) restoreModeration(ctx context.Context, part Moderation) error {
	if _, err := s.cfg.Blocks.Add(ctx, part.Blocks); err != nil {
		return err
	}
	for _, report := range part.Reports {
		if report.ID == "" || !paging.IsID(report.ID) {
			return fault.New(fault.Invalid, "%.80q is not the id of a report", report.ID)
		}
		if err := s.cfg.Reports.Put(ctx, report); err != nil {
			return err
		}
	}
	return nil
}
