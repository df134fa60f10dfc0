package service

import (
	"context"
	"runtime"

	"snip/shared/budget"
	"snip/shared/domain/access"
)

// newSlots allows half of the processors at most, so that a flood of costly work leaves room for redirects.
func newSlots() *budget.Budget {
	slots := int64(min(max(runtime.GOMAXPROCS(0)/2, 1), 4))
	return budget.New(slots, max(slots/2, 1))
}

// costly runs work that takes tens of megabytes, such as hashing a password or merging, in one of a few slots.
// Users and networks take turns, however many requests each has waiting.
func (s *Service) costly(ctx context.Context, caller access.Caller, work func() error) error {
	release, err := s.slots.Acquire(ctx, budget.ClientKey(caller.User, caller.Network()), 1)
	if err != nil {
		return err
	}
	defer release()
	return work()
}
