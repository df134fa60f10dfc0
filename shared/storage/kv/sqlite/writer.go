package sqlite

import (
	"errors"
	"fmt"
	"sync"
)

// maxBatchBytes bounds the values of one transaction, which keeps its latency and its dirty pages small.
const maxBatchBytes = 4 << 20

var writerPragmas = []string{
	"journal_mode=WAL",
	"secure_delete=ON",
	"cache_size=-8192",            // KiB
	"wal_autocheckpoint=4096",     // pages: 16 MiB, so that an index page written often is copied once
	"journal_size_limit=67108864", // a log that grew during a long read shrinks again
	fmt.Sprint("max_page_count=", maxPages),
}

// writer owns the one connection that writes.
type writer struct {
	queue *queue

	mu   sync.Mutex // held by whoever uses conn
	conn *conn
}

func openWriter(path string, fingerprint []byte, pragmas ...string) (*writer, error) {
	c, err := connect(path, append(pragmas, writerPragmas...)...)
	if err != nil {
		return nil, err
	}
	if err := initSchema(c, fingerprint); err != nil {
		return nil, errors.Join(err, c.close())
	}
	w := &writer{conn: c, queue: newQueue(maxBatchBytes)}
	w.queue.addWorker(w.run)
	return w, nil
}

func (w *writer) close() error {
	w.queue.close()
	w.mu.Lock()
	defer w.mu.Unlock()
	defer func() { w.conn = nil }()
	return w.conn.close()
}

// run makes the changes of all of the calls durable with one sync, or those of none.
func (w *writer) run(batch []*call) error {
	return w.withConn(func(c *conn) error {
		return c.writeTx(func() error {
			for _, next := range batch {
				if err := next.work(c); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// withConn runs work between transactions.
func (w *writer) withConn(work func(*conn) error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.conn == nil {
		return errClosed
	}
	return work(w.conn)
}
