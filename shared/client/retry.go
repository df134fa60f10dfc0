package client

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Retry says how a request that fails for a transient reason is tried again.
type Retry int

const (
	// Briefly is for a request that is safe to repeat. It gives up within seconds,
	// and at once if the server cannot be reached at all.
	Briefly Retry = iota
	// Patiently is for a step of a long transfer, which is worth retrying through an outage.
	Patiently
	// IfUnprocessed is for a request that must not be carried out twice.
	IfUnprocessed
	// whileReopenable is for opening an item, which the server lets one reader repeat for two minutes.
	whileReopenable
)

const (
	briefTries   = 5
	reopenTries  = 14 // about two minutes
	patientTries = 20 // about three minutes
	// A server that asks for a longer wait than this is reported instead.
	maxRetryAfter = time.Minute
)

// allows reports whether to go on after the given number of tries, of which the last ended in err.
func (r Retry) allows(tries int, err error) bool {
	switch {
	case !transient(err):
		return false
	case r == Patiently || Status(err) == http.StatusTooManyRequests:
		return tries < patientTries
	case r == whileReopenable && Status(err) != http.StatusInternalServerError: // a network failure, or a restart
		return tries < reopenTries
	case r == IfUnprocessed, tries == 1 && unprocessed(err):
		return false
	}
	return tries < briefTries
}

func retry[T any](ctx context.Context, c *Client, policy Retry, attempt func() (T, error)) (result T, err error) {
	uncertain := false
	defer func() {
		if uncertain && err != nil && err != io.EOF { //nolint:errorlint // A reader's io.EOF must not be wrapped.
			err = uncertainError{err}
		}
	}()
	waits := backoff.ExponentialBackOff{InitialInterval: 200 * time.Millisecond, Multiplier: 2, RandomizationFactor: 0.5, MaxInterval: 15 * time.Second}
	for tries := 1; ; tries++ {
		result, err = attempt()
		uncertain = uncertain || transient(err) && !unprocessed(err)
		if err != nil && ctx.Err() != nil {
			return result, context.Cause(ctx)
		} else if !policy.allows(tries, err) {
			return result, err
		}
		wait := waits.NextBackOff()
		if apiErr, ok := errors.AsType[*Error](err); ok {
			wait = max(wait, apiErr.RetryAfter)
		}
		if c.OnRetry != nil {
			c.OnRetry(err, wait)
		}
		if err := sleep(ctx, wait); err != nil {
			return result, err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// transient reports whether the same request might succeed shortly.
func transient(err error) bool {
	if apiErr, ok := errors.AsType[*Error](err); ok {
		switch apiErr.Status {
		case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
			http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
			return apiErr.RetryAfter <= maxRetryAfter
		}
	}
	return is[*NetworkError](err) && !is[*tls.CertificateVerificationError](err) && !is[tls.RecordHeaderError](err)
}

// unprocessed reports whether the server certainly did not act on a request that failed.
func unprocessed(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial" || Status(err) == http.StatusTooManyRequests
}

func is[E error](err error) bool {
	var target E
	return errors.As(err, &target)
}
