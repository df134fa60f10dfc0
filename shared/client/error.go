package client

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
)

// Error is an error response from a server.
type Error struct {
	Problem
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	if e.RetryAfter > maxRetryAfter {
		return fmt.Sprintf("%s (try again in %s)", e.Detail, e.RetryAfter)
	}
	return e.Detail
}

// Status returns the HTTP status behind err, or 0 if there is none.
func Status(err error) int {
	if apiErr, ok := errors.AsType[*Error](err); ok {
		return apiErr.Status
	}
	return 0
}

// Denied reports whether err says that the credential is missing, unknown or not enough.
func Denied(err error) bool {
	return Status(err) == http.StatusUnauthorized || Status(err) == http.StatusForbidden
}

func readError(resp *http.Response) *Error {
	var e Error
	// Proxies and storage respond in formats of their own.
	if json.UnmarshalRead(io.LimitReader(resp.Body, maxResponseBytes), &e.Problem) != nil || e.Detail == "" {
		e.Detail = fmt.Sprintf("%s responded with %s", originOf(resp.Request.URL), resp.Status)
	}
	e.Status = resp.StatusCode
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 32); err == nil {
		e.RetryAfter = time.Duration(seconds) * time.Second
	}
	return &e
}

// NetworkError is a request that got no whole response. It may have been carried out.
type NetworkError struct {
	Origin string
	Cause  error
}

func (e *NetworkError) Error() string {
	return fmt.Sprintf("the connection to %s failed: %v", e.Origin, e.Cause)
}

func (e *NetworkError) Unwrap() error { return e.Cause }

// uncertainError ends a request of which some try may have been carried out.
type uncertainError struct{ error }

func (e uncertainError) Unwrap() error { return e.error }

// Uncertain reports whether the server may have carried out a request that failed, as when its response was lost.
func Uncertain(err error) bool { return is[uncertainError](err) }
