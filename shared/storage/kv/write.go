package kv

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
	"unicode/utf8"

	"snip/shared/domain/fault"
)

// Op is what a Write does.
type Op int

// The operations of a Commit.
const (
	OpPut Op = iota
	OpDelete
	OpCheck // only tests the condition
)

// Write is one step of a Commit. Make it with Put, Delete or Check.
type Write struct {
	Record
	Op          Op
	Conditional bool
	Expected    Version // what a conditional write must find; 0 for no record
	Err         error   // why the value could not be made; it fails the Commit
}

// Put writes value under key, with a new version.
func Put(key Key, value []byte) Write {
	// 63 bits fit both SQLite's integers and DynamoDB's numbers.
	version := Version(rand.Uint64()>>1 | 1)
	return Write{Op: OpPut, Record: Record{Key: key, Value: value, Version: version}}
}

// Delete removes the record under key, if there is one.
func Delete(key Key) Write {
	return Write{Op: OpDelete, Record: Record{Key: key}}
}

// Check fails the Commit unless the record under key has the given version.
func Check(key Key, expected Version) Write {
	return Write{Op: OpCheck, Record: Record{Key: key}}.If(expected)
}

// If makes the write fail its Commit unless the record has the given version.
func (w Write) If(expected Version) Write {
	w.Conditional, w.Expected = true, expected
	return w
}

// IfAbsent makes the write fail its Commit when the record exists.
func (w Write) IfAbsent() Write { return w.If(0) }

// WithExpiry lets the adapter drop the record some time after t.
func (w Write) WithExpiry(t time.Time) Write {
	w.ExpiresAt = t
	return w
}

// Validate rejects a write that has an Err, and those that DynamoDB would, so that what works on one store works on all.
func Validate(writes []Write) error {
	size := 0
	for i, w := range writes {
		if w.Err != nil {
			return w.Err
		}
		if size += len(w.Value); i == MaxWrites || len(w.Value) > MaxValueBytes || size > MaxCommitBytes {
			return fmt.Errorf("kv: a Commit is over the limits at write %d, of %d bytes", i+1, len(w.Value))
		}
		if w.Key.Partition == "" || !utf8.ValidString(w.Key.Partition) || !utf8.ValidString(w.Key.Sort) {
			return errors.New("kv: a key is empty or not UTF-8")
		}
	}
	return nil
}

// ConflictError says that a Commit changed nothing, because a condition failed.
type ConflictError struct {
	// Found has the record that each failed condition met, with Version 0 where there was none.
	// It is empty when the Commit lost to a transaction that was still under way.
	Found map[Key]Record
}

func (*ConflictError) Error() string { return "kv: a record was changed by another writer" }

// ErrOutcomeUnknown says that a Commit was sent again, and then failed its condition in a way that its
// own first attempt could have caused. A caller whose write may be applied twice can take it for a conflict.
var ErrOutcomeUnknown error = &fault.Error{
	Kind: fault.Unavailable, Message: "the database did not say whether the change was made; look before trying again", RetryAfter: time.Second,
}

// AsConflict returns the ConflictError in err's chain, if there is one.
func AsConflict(err error) (*ConflictError, bool) {
	return errors.AsType[*ConflictError](err)
}
