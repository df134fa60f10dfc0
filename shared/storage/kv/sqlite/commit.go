package sqlite

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"snip/shared/storage/kv"
)

const (
	selectVersion = "SELECT version FROM records WHERE partition = ? AND sort = ?"
	deleteRow     = "DELETE FROM records WHERE partition = ? AND sort = ?"
	intoRecords   = " INTO records (partition, sort, version, reclaim, sealed) VALUES (?, ?, ?, nullif(?, 0), ?)"
	insertRow     = "INSERT OR IGNORE" + intoRecords
	upsertRow     = "INSERT OR FAIL" + intoRecords + ` ON CONFLICT (partition, sort)
		DO UPDATE SET version = excluded.version, reclaim = excluded.reclaim, sealed = excluded.sealed`
)

// Commit implements kv.Store. Commits that wait together share one transaction and one sync.
func (s *Store) Commit(ctx context.Context, writes ...kv.Write) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	size := 0
	for i := range writes {
		if writes[i].Err != nil {
			return writes[i].Err
		}
		if slices.ContainsFunc(writes[:i], func(earlier kv.Write) bool { return earlier.Key == writes[i].Key }) {
			return errors.New("sqlite: a Commit names one key twice")
		}
		size += len(writes[i].Value)
	}
	// Reported only once the transaction is durable, since it may be with another write of that transaction.
	var conflict error
	err := s.writer.queue.do(size, func(c *conn) error {
		applied, err := apply(c, writes)
		if err == nil && !applied {
			conflict = describeConflict(c, writes)
		}
		return err
	})
	return cmp.Or(err, conflict)
}

func isInsert(w kv.Write) bool { return w.Op == kv.OpPut && w.Conditional && w.Expected == 0 }

// apply runs one commit inside the open transaction. It changes nothing until it knows that every
// condition holds, so a conflict needs no savepoint to undo it. An error ends the transaction.
func apply(c *conn, writes []kv.Write) (applied bool, err error) {
	// One insert can test its own condition, which saves the usual create a read.
	insert := slices.IndexFunc(writes, isInsert)
	holds, err := conditionsHold(c, writes, insert)
	if holds && insert >= 0 {
		holds, err = put(c, insertRow, &writes[insert])
	}
	for i := 0; i < len(writes) && holds && err == nil; i++ {
		switch w := &writes[i]; {
		case w.Op == kv.OpPut && i != insert:
			_, err = put(c, upsertRow, w)
		case w.Op == kv.OpDelete:
			_, err = c.exec(deleteRow, blob(w.Key.Partition), w.Key.Sort)
		}
	}
	return holds, err
}

func conditionsHold(c *conn, writes []kv.Write, except int) (bool, error) {
	for i, w := range writes {
		if !w.Conditional || i == except {
			continue
		}
		version, err := c.queryInt(selectVersion, blob(w.Key.Partition), w.Key.Sort)
		if err != nil || kv.Version(version) != w.Expected {
			return false, err
		}
	}
	return true, nil
}

func describeConflict(c *conn, writes []kv.Write) error {
	conflict := &kv.ConflictError{Found: map[kv.Key]kv.Record{}}
	for _, w := range writes {
		if !w.Conditional {
			continue
		}
		found, err := fetch(c, w.Key)
		if err != nil {
			return err
		}
		if found.Version != w.Expected {
			conflict.Found[w.Key] = found
		}
	}
	return conflict
}

func put(c *conn, query string, w *kv.Write) (changed bool, err error) {
	var expires int64
	if !w.ExpiresAt.IsZero() {
		expires = w.ExpiresAt.Unix()
	}
	return c.exec(query, blob(w.Key.Partition), w.Key.Sort, int64(w.Version), expires, w.Value)
}
