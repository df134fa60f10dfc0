package server

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"snip/shared/service/uploads"
)

const (
	uploadWorkers = 2
	// A small upload is ready by the time that its completion gets a response.
	finalizeWait = time.Second
)

// uploadQueue is the queue before the Finalizer. What it drops or loses in a crash, the sweep brings back.
type uploadQueue struct {
	queue chan string

	mu      sync.Mutex
	pending map[string]chan struct{} // closed when the blob has been seen to
}

func newUploadQueue() *uploadQueue {
	return &uploadQueue{queue: make(chan string, 1024), pending: map[string]chan struct{}{}}
}

// notify queues a blob, unless it is queued already, and waits a moment for the outcome.
func (q *uploadQueue) notify(blob string) {
	q.mu.Lock()
	done, queued := q.pending[blob]
	if !queued {
		done = make(chan struct{})
		select {
		case q.queue <- blob:
			q.pending[blob] = done
		default:
			close(done)
		}
	}
	q.mu.Unlock()
	select {
	case <-done:
	case <-time.After(finalizeWait):
	}
}

// work reads one slice of a blob at a time, so that small uploads do not wait for the whole of a huge one.
func (q *uploadQueue) work(ctx context.Context, finalizer *uploads.Finalizer) {
	for {
		select {
		case <-ctx.Done():
			return
		case blob := <-q.queue:
			more, err := finalizer.Finalize(ctx, blob)
			if err != nil && ctx.Err() == nil {
				slog.Error("an upload could not be read, and is left for the sweep", "error", err)
			}
			q.finish(blob, more && err == nil)
		}
	}
}

func (q *uploadQueue) finish(blob string, again bool) {
	if again {
		select {
		case q.queue <- blob:
			return
		default:
		}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	close(q.pending[blob])
	delete(q.pending, blob)
}
