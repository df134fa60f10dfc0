package kv

import (
	"context"
	"math/rand/v2"
	"time"

	"snip/shared/domain/fault"
)

const (
	maxConflicts = 60
	maxPause     = 100 * time.Millisecond
)

// RetryOnConflict runs attempt, which reads records and commits on the condition that they are
// unchanged, until it no longer loses to another writer.
func RetryOnConflict(ctx context.Context, attempt func() error) error {
	for conflicts := range maxConflicts {
		err := attempt()
		if _, lost := AsConflict(err); !lost {
			return err
		}
		if conflicts == 0 {
			continue // the first is usually a record that was assumed absent, not a race
		}
		select {
		case <-time.After(rand.N(min(time.Millisecond<<min(conflicts, 10), maxPause))):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return &fault.Error{Kind: fault.Unavailable, Message: "too many requests are changing this at once; try again", RetryAfter: time.Second}
}
