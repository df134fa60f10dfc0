// Package awsretry bounds what a failing AWS service can cost a request:
// a few quick retries, and then a circuit breaker that fails without calling.
package awsretry

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/cenkalti/backoff/v5"
	"github.com/sony/gobreaker/v2"

	"snip/shared/domain/fault"
)

const (
	maxAttempts = 4
	firstPause  = 25 * time.Millisecond // on average; it doubles with each retry

	// An instance serves one request at a time, so few failures say a lot.
	failuresToOpen = 3
	// ProbeAfter is how long an open breaker waits before it lets one call through.
	ProbeAfter = 5 * time.Second
)

// ErrThrottled is for an attempt to return when a response that is no error to the SDK says to slow down.
var ErrThrottled = errors.New("the request was throttled")

// Guard stands before one dependency in one region. Clients behind it must have the SDK's own
// retries off: those cannot time out one attempt, nor tell a write that it may have been applied.
type Guard struct {
	dependency string
	breaker    *gobreaker.CircuitBreaker[struct{}]
	// timedOut is whether the last call used all of its time. That opens the breaker
	// at once, or a request that makes several calls would wait for each in turn.
	timedOut atomic.Bool
}

// NewGuard returns a guard whose faults name the dependency, such as "the database".
func NewGuard(dependency string) *Guard {
	g := &Guard{dependency: dependency}
	g.breaker = gobreaker.NewCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout:      ProbeAfter,
		ReadyToTrip:  func(c gobreaker.Counts) bool { return c.ConsecutiveFailures >= failuresToOpen || g.timedOut.Load() },
		IsSuccessful: func(err error) bool { return !IsTransient(err) },
		// Throttling is by key, and one hot key must not close the whole table.
		IsExcluded: func(err error) bool { return throttled(err) || errors.Is(err, context.Canceled) },
		OnStateChange: func(_ string, _, to gobreaker.State) {
			slog.Warn("circuit breaker changed", "dependency", dependency, "state", to.String())
		},
	})
	return g
}

// Do runs attempt until the service responds, and gives a fault.Unavailable when it does not.
// The first attempt may take as long as timeout, and all of them together three times that.
func (g *Guard) Do(ctx context.Context, timeout time.Duration, attempt func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return g.toFault(err) // the dependency is not to blame
	}
	_, err := g.breaker.Execute(func() (struct{}, error) {
		err := withRetries(ctx, timeout, attempt)
		g.timedOut.Store(errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil)
		return struct{}{}, err
	})
	return g.toFault(err)
}

// Call is Guard.Do for one operation of an SDK client.
func Call[In, Out, Option any](ctx context.Context, g *Guard, timeout time.Duration,
	operation func(context.Context, In, ...Option) (Out, error), in In,
) (out Out, err error) {
	err = g.Do(ctx, timeout, func(ctx context.Context) (err error) {
		out, err = operation(ctx, in)
		return err
	})
	return out, err
}

func (g *Guard) toFault(err error) error {
	wait := time.Second
	switch {
	case errors.Is(err, gobreaker.ErrOpenState), errors.Is(err, gobreaker.ErrTooManyRequests):
		wait = ProbeAfter
	case !IsTransient(err) && !throttled(err):
		return err
	}
	return &fault.Error{Kind: fault.Unavailable, Message: g.dependency + " is not responding; try again shortly", RetryAfter: wait, Cause: err}
}

// withRetries returns the last attempt's error, also when the time runs out.
func withRetries(ctx context.Context, timeout time.Duration, attempt func(context.Context) error) (err error) {
	all, cancel := context.WithTimeout(ctx, 3*timeout)
	defer cancel()
	next, cancelFirst := context.WithTimeout(all, timeout)
	defer cancelFirst()

	waits := &backoff.ExponentialBackOff{InitialInterval: firstPause, Multiplier: 2, RandomizationFactor: 1, MaxInterval: time.Second}
	_, _ = backoff.Retry(all, func() (any, error) {
		if err, next = attempt(next), all; IsTransient(err) || throttled(err) {
			return nil, err
		}
		return nil, nil
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(maxAttempts))
	return err
}

// IsTransient reports whether an attempt failed in the network or inside the service.
// A write that fails so may have been applied.
func IsTransient(err error) bool {
	if err == nil || throttled(err) || errors.Is(err, context.Canceled) {
		return false
	}
	_, unsent := errors.AsType[*smithyhttp.RequestSendError](err)
	_, cutOff := errors.AsType[*smithy.DeserializationError](err)
	return unsent || cutOff || errors.Is(err, context.DeadlineExceeded) ||
		retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err).Bool()
}

func throttled(err error) bool {
	return errors.Is(err, ErrThrottled) || retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool()
}

// Code returns the service's name for an error, or "" when the service gave none.
func Code(err error) string {
	if apiErr, ok := errors.AsType[smithy.APIError](err); ok {
		return apiErr.ErrorCode()
	}
	return ""
}
