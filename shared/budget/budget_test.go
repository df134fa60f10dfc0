package budget_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/budget"
	"snip/shared/domain/fault"
)

func hold(t *testing.T, b *budget.Budget, client string, n int64) (release func()) {
	release, err := b.Acquire(t.Context(), client, n)
	require.NoError(t, err)
	return release
}

func TestAClientWithManyRequestsDelaysAnotherByOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const work = 10 * time.Millisecond
		b := budget.New(1, 1)
		for range 200 {
			go func() {
				defer hold(t, b, "flood", 1)()
				time.Sleep(work)
			}()
		}
		synctest.Wait()
		began := time.Now()
		hold(t, b, "other", 1)()
		assert.Equal(t, work, time.Since(began))
		time.Sleep(200 * work)
	})
}

func TestAnErrorSaysWhoseRequestsAreInTheWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := budget.New(20, 10)
		release := hold(t, b, "first", 1000)
		_, err := b.Acquire(t.Context(), "first", 1)
		assert.True(t, fault.Is(err, fault.RateLimited), err)

		hold(t, b, "second", 10)
		_, err = b.Acquire(t.Context(), "third", 10)
		assert.True(t, fault.Is(err, fault.Unavailable), err)

		release()
		hold(t, b, "third", 10)
	})
}

func TestOnlySoManyOfAClientsRequestsWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := budget.New(1, 1)
		hold(t, b, "flood", 1)
		rejected := make(chan error, 300)
		for range cap(rejected) {
			go func() {
				_, err := b.Acquire(t.Context(), "flood", 1)
				rejected <- err
			}()
		}
		synctest.Wait()
		assert.Len(t, rejected, 300-256)
	})
}

func TestARequestHoldsItsLargestReservationUntilItEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const share = 1 << 20
		b := budget.NewMemory(4 * share)
		request := func() (context.Context, *budget.Reservation) {
			return b.NewReservation(t.Context(), func() string { return "192.0.2.1" })
		}
		first, reservation := request()
		for _, bytes := range []int64{share / 2, share, share / 2, 2 * share} {
			require.NoError(t, budget.Reserve(first, bytes))
		}

		second, _ := request()
		assert.NoError(t, budget.Reserve(second, budget.Unreserved))
		assert.Error(t, budget.Reserve(second, budget.Unreserved+1))

		withKey, _ := request()
		budget.ChargeTo(withKey, "carol")
		assert.NoError(t, budget.Reserve(withKey, share))

		reservation.Release()
		assert.NoError(t, budget.Reserve(second, share))
	})
}

func TestRequestsThatComeBackForMoreDoNotWaitForEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const share, requests, work = 8 << 20, 20, 10 * time.Millisecond
		memory := budget.NewMemory(4 * share)
		var all sync.WaitGroup
		var large atomic.Int64
		for range requests {
			all.Go(func() {
				ctx, reservation := memory.NewReservation(t.Context(), func() string { return "192.0.2.1" })
				defer reservation.Release()
				for _, bytes := range []int64{share / 8, share / 2} {
					assert.NoError(t, budget.Reserve(ctx, bytes))
					time.Sleep(work)
				}
				assert.NoError(t, budget.Reserve(ctx, share))
				assert.LessOrEqual(t, large.Add(1), int64(2), "the share, and one request beyond it")
				time.Sleep(work)
				large.Add(-1)
			})
		}
		all.Wait()
	})
}
