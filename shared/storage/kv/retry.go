package kv

import (
	"cmp"
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"

	"snip/shared/domain/fault"
)

const maxRetries = 59

var errContended = &fault.Error{Kind: fault.Unavailable, Message: "too many requests are changing this at once; try again", RetryAfter: time.Second}

// RetryOnConflict runs attempt, which reads records and commits on the condition that they are
// unchanged, until it no longer loses to another writer.
func RetryOnConflict(ctx context.Context, attempt func() error) error {
	err := attempt()
	if _, conflict := AsConflict(err); !conflict {
		return err
	}
	// The first retry follows at once: that conflict is usually a record that was assumed absent, not a race.
	waits := &backoff.ExponentialBackOff{InitialInterval: time.Millisecond, Multiplier: 2, RandomizationFactor: 1, MaxInterval: 50 * time.Millisecond}
	_, gaveUp := backoff.Retry(ctx, func() (any, error) {
		err = attempt()
		if _, conflict := AsConflict(err); conflict {
			return nil, errContended
		}
		return nil, nil
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(maxRetries))
	return cmp.Or(gaveUp, err)
}
