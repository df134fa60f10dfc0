package sqlite

import (
	"context"
	"errors"
	"time"
)

const (
	// Requests commit between one batch and the next.
	dropBatch = "DELETE FROM records WHERE id IN (SELECT id FROM records WHERE reclaim <= ? LIMIT 200)"

	// Emptying the log holds up commits while it waits for readers, so it waits briefly and often.
	hastyLocks       = "busy_timeout=50"
	emptyLogAttempts = 40
	emptyLogPause    = 250 * time.Millisecond
)

// Reclaim drops the records whose Reclaim time has come. Then it empties
// the write-ahead log, which has the last copies of everything that was deleted.
func (s *Store) Reclaim(ctx context.Context, now time.Time) error {
	for more := true; more; {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.writer.queue.do(0, func(c *conn) (err error) {
			more, err = c.exec(dropBatch, now.Unix())
			return err
		}); err != nil {
			return err
		}
	}
	for range emptyLogAttempts {
		if emptied, err := s.writer.emptyLog(); emptied || err != nil {
			return err
		}
		select {
		case <-time.After(emptyLogPause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return errors.New("sqlite: another process's read kept the log from being emptied")
}

func (w *writer) emptyLog() (emptied bool, err error) {
	err = w.exclusively(func(c *conn) error {
		if _, err := c.exec("PRAGMA " + hastyLocks); err != nil {
			return err
		}
		blocked, err := c.number("PRAGMA wal_checkpoint(TRUNCATE)")
		emptied = blocked == 0
		_, restoring := c.exec("PRAGMA " + patientLocks)
		return errors.Join(err, restoring)
	})
	return emptied, err
}
