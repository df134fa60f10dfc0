package kv

import (
	"context"
	"io"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

func TestRetryOnConflict(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		for name, c := range map[string]struct {
			ctx                     context.Context
			conflicts, wantAttempts int
			then, want              error
		}{
			"another error is not retried":       {t.Context(), 0, 1, io.EOF, io.EOF},
			"it succeeds after conflicts":        {t.Context(), 5, 6, nil, nil},
			"it fails after conflicts":           {t.Context(), 5, 6, io.EOF, io.EOF},
			"the last attempt counts":            {t.Context(), 59, 60, nil, nil},
			"it gives up":                        {t.Context(), 60, 60, nil, errContended},
			"only the first retry does not wait": {cancelled, 5, 2, nil, context.Canceled},
		} {
			attempts := 0
			err := RetryOnConflict(c.ctx, func() error {
				if attempts++; attempts <= c.conflicts {
					return &ConflictError{}
				}
				return c.then
			})
			assert.Equal(t, c.want, err, name)
			assert.Equal(t, c.wantAttempts, attempts, name)
		}
	})
}

func TestAFirstAttemptAllocatesNothing(t *testing.T) {
	ctx, attempts := t.Context(), 0
	assert.Zero(t, testing.AllocsPerRun(10, func() { _ = RetryOnConflict(ctx, func() error { attempts++; return nil }) }))
}
