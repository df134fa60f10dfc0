package sqlite

import (
	"context"
	"errors"
	"runtime"
	"sync"
)

const (
	// A second reader keeps a long Query from holding up every Get.
	minReaders, maxReaders = 2, 6
	// maxBatchRows bounds how many rows one transaction is asked for.
	maxBatchRows = 256
)

// The cache holds the inner pages of a million links, so that finding one reads two pages from the file.
var readerPragmas = []string{"query_only=ON", "cache_size=-4096"}

// readers own the connections that read, which never wait for the writer. Reads that
// wait together share a transaction, since its locks cost as much as finding a row does.
type readers struct {
	queue *queue

	mu   sync.Mutex
	idle []*conn // one for each idle worker
}

func openReaders(path string) (*readers, error) {
	r := &readers{queue: newQueue(maxBatchRows)}
	for range min(max(minReaders, runtime.GOMAXPROCS(0)), maxReaders) {
		c, err := connect(path, readerPragmas...)
		if err != nil {
			return nil, errors.Join(err, r.close())
		}
		r.idle = append(r.idle, c)
	}
	for range r.idle {
		r.queue.addWorker(r.run)
	}
	return r, nil
}

// readersOnWriter returns readers that have no connection of their own, and take turns with the writer.
func readersOnWriter(w *writer) *readers {
	r := &readers{queue: newQueue(maxBatchRows)}
	r.queue.addWorker(func(batch []*call) error {
		return w.withConn(func(c *conn) error { return readAll(c, batch) })
	})
	return r
}

func (r *readers) run(batch []*call) error {
	c := r.acquire()
	defer r.release(c)
	return readAll(c, batch)
}

func readAll(c *conn, batch []*call) error {
	return c.readTx(func() {
		for _, next := range batch {
			next.err = next.work(c)
		}
	})
}

// acquire returns the connection that was used last, whose cache is the warmest.
func (r *readers) acquire() *conn {
	r.mu.Lock()
	defer r.mu.Unlock()
	c := r.idle[len(r.idle)-1]
	r.idle = r.idle[:len(r.idle)-1]
	return c
}

func (r *readers) release(c *conn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, c)
}

// read runs work, which reads up to so many rows, in a transaction that begins after this call does.
func (r *readers) read(ctx context.Context, rows int, work func(*conn) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return r.queue.do(rows, work)
}

func (r *readers) close() (err error) {
	r.queue.close()
	for _, c := range r.idle {
		err = errors.Join(err, c.close())
	}
	return err
}
