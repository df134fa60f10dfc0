package service

import (
	"context"
	"runtime"
	"time"

	"golang.org/x/sync/semaphore"

	"snip/shared/access"
	"snip/shared/fault"
)

const longestWaitForSlot = 10 * time.Second

// newSlots allows half of the processors at most, so that a flood of costly work leaves room for redirects.
func newSlots() *semaphore.Weighted {
	return semaphore.NewWeighted(int64(min(max(runtime.GOMAXPROCS(0)/2, 1), 4)))
}

// costly runs work that takes tens of megabytes, such as hashing a password or merging, in one of a few slots.
func (s *Service) costly(ctx context.Context, _ access.Caller, work func() error) error {
	waiting, cancel := context.WithTimeout(ctx, longestWaitForSlot)
	defer cancel()
	if s.slots.Acquire(waiting, 1) != nil {
		return &fault.Error{Kind: fault.Unavailable, Message: "the server is busy; try again", RetryAfter: longestWaitForSlot}
	}
	defer s.slots.Release(1)
	return work()
}
