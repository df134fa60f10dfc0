package awsretry_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/fault"
	"snip/shared/storage/awsretry"
)

var (
	down      = &smithyhttp.RequestSendError{Err: errors.New("connection refused")}
	throttled = &smithy.GenericAPIError{Code: "ProvisionedThroughputExceededException"}
	rejected  = &smithy.GenericAPIError{Code: "ValidationException"}
)

// call returns how many attempts a call made when each of them ends in failure, and the call's error.
func call(ctx context.Context, g *awsretry.Guard, failure error) (attempts int, err error) {
	err = g.Do(ctx, time.Second, func(context.Context) error { attempts++; return failure })
	return attempts, err
}

func hang(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }

func TestOnlyTransientFailuresAreRetriedAndThreeTimes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for failure, want := range map[error]int{down: 4, throttled: 4, awsretry.ErrThrottled: 4, rejected: 1} {
			attempts, err := call(t.Context(), awsretry.NewGuard("it"), failure)
			assert.Equal(t, want, attempts, failure)
			assert.ErrorIs(t, err, failure)
			assert.Equal(t, want > 1, fault.Is(err, fault.Unavailable) && fault.From(err).RetryAfter > 0, failure)
		}
	})
}

func TestAHangCostsThreeTimesTheTimeoutOrTheCallersDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for deadline, want := range map[time.Duration]time.Duration{time.Minute: 3 * time.Second, 2 * time.Second: 2 * time.Second} {
			ctx, cancel := context.WithTimeout(t.Context(), deadline)
			began, attempts := time.Now(), 0
			err := awsretry.NewGuard("it").Do(ctx, time.Second, func(ctx context.Context) error { attempts++; return hang(ctx) })
			cancel()
			assert.True(t, fault.Is(err, fault.Unavailable))
			assert.Equal(t, want, time.Since(began))
			assert.Equal(t, 2, attempts)
		}
	})
}

func TestOneTimeoutOpensTheBreaker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, began := awsretry.NewGuard("it"), time.Now()
		for range 3 {
			assert.True(t, fault.Is(g.Do(t.Context(), time.Second, hang), fault.Unavailable))
		}
		assert.Equal(t, 3*time.Second, time.Since(began))
	})
}

func TestTheBreakerOpensProbesAndCloses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := awsretry.NewGuard("the database")
		for range 3 {
			_, err := call(t.Context(), g, down)
			require.ErrorIs(t, err, down)
		}
		for _, probe := range []error{down, nil} {
			attempts, err := call(t.Context(), g, nil)
			require.Zero(t, attempts)
			require.Equal(t, fault.Unavailable, fault.From(err).Kind)
			require.Equal(t, awsretry.ProbeAfter, fault.From(err).RetryAfter)

			time.Sleep(awsretry.ProbeAfter + time.Millisecond)
			_, err = call(t.Context(), g, probe)
			require.ErrorIs(t, err, probe)
		}
		_, err := call(t.Context(), g, nil)
		require.NoError(t, err)
	})
}

func TestOnlyTheDependencysOwnFailuresOpenTheBreaker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		late, cancel := context.WithTimeout(t.Context(), 0)
		defer cancel()
		for failure, ctx := range map[error]context.Context{throttled: t.Context(), rejected: t.Context(), context.Canceled: t.Context(), down: late} {
			g := awsretry.NewGuard("it")
			for range 10 {
				_, err := call(ctx, g, failure)
				require.Error(t, err)
			}
			_, err := call(t.Context(), g, nil)
			require.NoError(t, err, failure)
		}
	})
}
