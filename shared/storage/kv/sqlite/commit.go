package sqlite

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unicode/utf8"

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

// rooms hold the encrypted values of one Commit each.
var rooms = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// change is a write, already encrypted so that the one writer has the least to do.
type change struct {
	*kv.Write
	address
	sealed []byte
}

// Commit implements kv.Store. Commits that wait together share one transaction and one sync.
func (s *Store) Commit(ctx context.Context, writes ...kv.Write) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	size, err := measure(writes)
	if err != nil {
		return err
	}
	room := rooms.Get().(*bytes.Buffer)
	defer rooms.Put(room)
	room.Reset()
	changes := make([]change, len(writes))
	for i := range writes {
		next := change{Write: &writes[i], address: s.sealer.address(writes[i].Key)}
		if next.Op == kv.OpPut {
			next.sealed = s.sealer.seal(room, next.address, next.Record)
		}
		changes[i] = next
	}
	// Reported only once the transaction is durable, since it may be with another write of that transaction.
	var conflict error
	err = s.writer.queue.do(size, func(c *conn) error {
		applied, err := apply(c, changes)
		if err == nil && !applied {
			conflict = s.describeConflict(c, changes)
		}
		return err
	})
	return cmp.Or(err, conflict)
}

// measure returns the size of the values. It refuses what DynamoDB would, so that
// a rule that works on this store works on both.
func measure(writes []kv.Write) (size int, err error) {
	for i := range writes {
		write := &writes[i]
		size += len(write.Value)
		switch {
		case i == kv.MaxWrites || len(write.Value) > kv.MaxValueBytes || size > kv.MaxCommitBytes:
			return 0, fmt.Errorf("sqlite: a Commit is over the limits at write %d, of %d bytes", i+1, len(write.Value))
		case write.Key.Partition == "" || !utf8.ValidString(write.Key.Partition) || !utf8.ValidString(write.Key.Sort):
			return 0, errors.New("sqlite: a key is empty or not UTF-8")
		case slices.ContainsFunc(writes[:i], func(earlier kv.Write) bool { return earlier.Key == write.Key }):
			return 0, errors.New("sqlite: a Commit names one key twice")
		}
	}
	return size, nil
}

func (ch change) isInsert() bool { return ch.Op == kv.OpPut && ch.Conditional && ch.Expected == 0 }

// apply runs one commit inside the open transaction. It changes nothing until it knows that every
// condition holds, so a conflict needs no savepoint to undo it. An error ends the transaction.
func apply(c *conn, changes []change) (applied bool, err error) {
	// One insert can test its own condition, which saves the usual create a read.
	insert := slices.IndexFunc(changes, change.isInsert)
	holds, err := conditionsHold(c, changes, insert)
	if holds && insert >= 0 {
		holds, err = changes[insert].put(c, insertRow)
	}
	for i := 0; i < len(changes) && holds && err == nil; i++ {
		switch change := changes[i]; {
		case change.Op == kv.OpPut && i != insert:
			_, err = change.put(c, upsertRow)
		case change.Op == kv.OpDelete:
			_, err = c.exec(deleteRow, change.partition, change.sort)
		}
	}
	return holds, err
}

func conditionsHold(c *conn, changes []change, except int) (bool, error) {
	for i, change := range changes {
		if !change.Conditional || i == except {
			continue
		}
		version, err := c.number(selectVersion, change.partition, change.sort)
		if err != nil || kv.Version(version) != change.Expected {
			return false, err
		}
	}
	return true, nil
}

func (s *Store) describeConflict(c *conn, changes []change) error {
	conflict := &kv.ConflictError{Found: map[kv.Key]kv.Record{}}
	for _, change := range changes {
		if !change.Conditional {
			continue
		}
		found, err := s.sealer.fetch(c, change.Key)
		if err != nil {
			return err
		}
		if found.Version != change.Expected {
			conflict.Found[change.Key] = found
		}
	}
	return conflict
}

func (ch change) put(c *conn, query string) (changed bool, err error) {
	var reclaim int64
	if !ch.ExpiresAt.IsZero() {
		reclaim = ch.ExpiresAt.Unix()
	}
	return c.exec(query, ch.partition, ch.sort, int64(ch.Version), reclaim, ch.sealed)
}
