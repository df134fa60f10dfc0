// Package ratelimit keeps token buckets: in memory for one process, or in the store for many.
package ratelimit

import (
	"context"
	"time"

	"snip/shared/domain/fault"
)

// Bucket names a token bucket and gives its rate and size, which are the same each time the name is used.
type Bucket struct {
	Name      string
	PerSecond float64 // 0 for no limit
	Burst     int64
	Message   string // what to tell a caller who has used it up
}

// Limiter rejects with a fault.RateLimited that says when to come back.
type Limiter interface {
	// Take spends n tokens, or none when there are too few.
	Take(ctx context.Context, b Bucket, n int64) error
	// Refund gives back n tokens that Take spent.
	Refund(ctx context.Context, b Bucket, n int64) error
	// Peek rejects as Take would, and spends nothing.
	Peek(ctx context.Context, b Bucket, n int64) error
}

// maxBuckets bounds a limiter's memory. The cache keeps the busiest, which are the ones that matter.
const maxBuckets = 100_000

func (b Bucket) timeFor(tokens float64) time.Duration {
	return time.Duration(tokens / b.PerSecond * float64(time.Second))
}

// check rejects when fewer than n tokens are available.
func (b Bucket) check(available float64, n int64) error {
	if missing := float64(n) - available; missing > 0 {
		return b.limitError(missing)
	}
	return nil
}

func (b Bucket) limitError(missing float64) error {
	return &fault.Error{Kind: fault.RateLimited, Message: b.Message, RetryAfter: max(b.timeFor(missing), time.Second)}
}
