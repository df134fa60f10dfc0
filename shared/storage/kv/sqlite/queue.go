package sqlite

import (
	"errors"
	"runtime"
	"sync"
)

// maxBatchCalls bounds how long the first call of a batch waits for the others.
const maxBatchCalls = 512

var errClosed = errors.New("sqlite: the store is closed")

// call is work that waits for a connection.
type call struct {
	work func(*conn) error
	size int
	err  error
	done sync.WaitGroup
}

// queue hands the calls that wait together to one worker, so that they share a transaction.
type queue struct {
	maxBatchSize int

	closeMu sync.RWMutex // keeps close from closing calls under a sender
	closed  bool
	calls   chan *call
	workers sync.WaitGroup
}

func newQueue(maxBatchSize int) *queue {
	return &queue{maxBatchSize: maxBatchSize, calls: make(chan *call, maxBatchCalls)}
}

// do returns once a worker has run work, or failed to.
func (q *queue) do(size int, work func(*conn) error) error {
	c := &call{work: work, size: size}
	q.closeMu.RLock()
	if q.closed {
		c.err = errClosed
	} else {
		c.done.Add(1)
		q.calls <- c
	}
	q.closeMu.RUnlock()
	c.done.Wait()
	return c.err
}

// addWorker has batches given to run, whose error is that of every call in the batch.
func (q *queue) addWorker(run func([]*call) error) {
	q.workers.Go(func() {
		var batch []*call
		for first := range q.calls {
			batch = q.fillBatch(append(batch[:0], first))
			err := run(batch)
			for _, c := range batch {
				if err != nil {
					c.err = err
				}
				c.done.Done()
			}
			clear(batch)
		}
	})
}

// fillBatch adds the calls that are waiting, or about to be. It never waits for a timer.
func (q *queue) fillBatch(batch []*call) []*call {
	for size := batch[0].size; len(batch) < maxBatchCalls && size < q.maxBatchSize; {
		if len(q.calls) == 0 {
			runtime.Gosched() // on one core, the first call wakes a worker ahead of every other runnable request
		}
		var next *call
		select {
		case next = <-q.calls:
		default:
		}
		if next == nil {
			break
		}
		batch, size = append(batch, next), size+next.size
	}
	return batch
}

// close rejects new calls, and waits for those under way.
func (q *queue) close() {
	q.closeMu.Lock()
	q.closed = true
	close(q.calls)
	q.closeMu.Unlock()
	q.workers.Wait()
}
