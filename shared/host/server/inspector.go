package server

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"snip/shared/service"
)

const (
	inspectors = 2
	// A small upload is ready by the time that its completion is answered.
	inspectionWait = time.Second
)

// inspector is the queue before the metadata job. What it drops or loses in a crash, the sweep brings back.
type inspector struct {
	queue chan string

	mu      sync.Mutex
	pending map[string]chan struct{} // closed when the blob has been seen to
}

func newInspector() *inspector {
	return &inspector{queue: make(chan string, 1024), pending: map[string]chan struct{}{}}
}

// notify queues a blob, unless it is queued already, and waits a moment for the outcome.
func (in *inspector) notify(blob string) {
	in.mu.Lock()
	done, queued := in.pending[blob]
	if !queued {
		done = make(chan struct{})
		select {
		case in.queue <- blob:
			in.pending[blob] = done
		default:
			close(done)
		}
	}
	in.mu.Unlock()
	select {
	case <-done:
	case <-time.After(inspectionWait):
	}
}

// work reads one slice of a blob at a time, so that small uploads do not wait for the whole of a huge one.
func (in *inspector) work(ctx context.Context, s *service.Service) {
	for {
		select {
		case <-ctx.Done():
			return
		case blob := <-in.queue:
			more, err := s.Finalize(ctx, blob)
			if err != nil && ctx.Err() == nil {
				slog.Error("an upload could not be read, and is left for the sweep", "error", err)
			}
			in.finish(blob, more && err == nil)
		}
	}
}

func (in *inspector) finish(blob string, again bool) {
	if again {
		select {
		case in.queue <- blob:
			return
		default:
		}
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	close(in.pending[blob])
	delete(in.pending, blob)
}
