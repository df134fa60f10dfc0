package ratelimit_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/fault"
	"snip/shared/host/server/datadir"
	"snip/shared/service/ratelimit"
	"snip/shared/storage/region"
)

func newRegion(t *testing.T) *region.Region {
	dir, err := datadir.Open(datadir.Config{Dir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, dir.Close()) })
	return &region.Region{Digit: 1, Store: dir.Records}
}

func TestABucketEmptiesAndRefills(t *testing.T) {
	now := time.Now().UTC()
	clock := func() time.Time { return now }
	for name, l := range map[string]ratelimit.Limiter{"memory": ratelimit.NewInMemory(clock), "shared": ratelimit.NewShared(newRegion(t), clock)} {
		t.Run(name, func(t *testing.T) {
			ctx, b := t.Context(), ratelimit.Bucket{Name: "a", PerSecond: 2, Burst: 100, Message: "slow down"}
			require.NoError(t, l.Peek(ctx, b, 1))
			for range 100 {
				require.NoError(t, l.Take(ctx, b, 1))
			}
			assert.Equal(t, &fault.Error{Kind: fault.RateLimited, Message: "slow down", RetryAfter: 5 * time.Second}, l.Take(ctx, b, 10))
			assert.Error(t, l.Peek(ctx, b, 1))
			assert.NoError(t, l.Take(ctx, ratelimit.Bucket{Name: "another", PerSecond: 2, Burst: 1}, 1))
			assert.NoError(t, l.Take(ctx, ratelimit.Bucket{Name: "unlimited"}, 1000))

			now = now.Add(5 * time.Second)
			assert.NoError(t, l.Take(ctx, b, 10), "the rejections spent nothing")
			assert.Error(t, l.Take(ctx, b, 1))
			assert.NoError(t, l.Refund(ctx, b, 1))
			assert.NoError(t, l.Take(ctx, b, 1))
			assert.Error(t, l.Take(ctx, b, 1))
		})
	}
}

func TestASharedBucketHoldsAcrossProcesses(t *testing.T) {
	r, now := newRegion(t), time.Now().UTC()
	b := ratelimit.Bucket{Name: "a", PerSecond: 5, Burst: 200}
	var admitted atomic.Int64
	var processes sync.WaitGroup
	for range 10 {
		processes.Go(func() {
			l := ratelimit.NewShared(r, func() time.Time { return now })
			for range 200 {
				if err := l.Take(t.Context(), b, 1); err == nil {
					admitted.Add(1)
				} else {
					assert.True(t, fault.Is(err, fault.RateLimited), err)
				}
			}
		})
	}
	processes.Wait()
	assert.EqualValues(t, 200, admitted.Load())
}
