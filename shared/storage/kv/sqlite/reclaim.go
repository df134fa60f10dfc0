package sqlite

import (
	"context"
	"errors"
	"time"
)

const (
	// Requests commit between one batch and the next.
	deleteExpired = "DELETE FROM records WHERE id IN (SELECT id FROM records WHERE reclaim <= ? LIMIT 200)"

	// Emptying the log holds up commits while it waits for readers, so it waits briefly and often.
	shortBusyTimeout = "busy_timeout=50"
	truncateAttempts = 40
	truncatePause    = 250 * time.Millisecond
)

// Reclaim drops the records that have expired. Then it empties
// the write-ahead log, which has the last copies of everything that was deleted.
func (s *Store) Reclaim(ctx context.Context, now time.Time) error {
	for more := true; more; {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.writer.queue.do(0, func(c *conn) (err error) {
			more, err = c.exec(deleteExpired, now.Unix())
			return err
		}); err != nil {
			return err
		}
	}
	for range truncateAttempts {
		if truncated, err := s.writer.truncateWAL(); truncated || err != nil {
			return err
		}
		select {
		case <-time.After(truncatePause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return errors.New("sqlite: another process's read kept the log from being emptied")
}

func (w *writer) truncateWAL() (truncated bool, err error) {
	err = w.withConn(func(c *conn) error {
		if _, err := c.exec("PRAGMA " + shortBusyTimeout); err != nil {
			return err
		}
		blocked, err := c.queryInt("PRAGMA wal_checkpoint(TRUNCATE)")
		truncated = blocked == 0
		_, restoring := c.exec("PRAGMA " + longBusyTimeout)
		return errors.Join(err, restoring)
	})
	return truncated, err
}
