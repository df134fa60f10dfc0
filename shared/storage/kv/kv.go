// Package kv is the handful of record operations that every rule is written on.
// DynamoDB does each of them natively, and the SQLite adapter matches it.
//
// An adapter reports an unreachable backend as a fault.Unavailable and a full disk as a
// fault.DiskFull. Its errors never quote a key, since keys hold paste ids.
package kv

import (
	"context"
	"time"
)

// Limits that keep every call within DynamoDB's.
const (
	MaxKeys        = 100       // in one Get
	MaxWrites      = 100       // in one Commit
	MaxValueBytes  = 380 << 10 // in one record
	MaxCommitBytes = 3 << 20   // of values in one Commit
)

// Store holds opaque records. It keeps no value that it is given or returns, so the caller may reuse the memory.
type Store interface {
	// Get returns one record for each of the distinct keys, in their order. An absent one has Version 0.
	Get(ctx context.Context, read Consistency, keys ...Key) ([]Record, error)

	// Query returns records of one partition in order of their sort keys, with every
	// acknowledged write. It returns fewer than the limit only when there are no more.
	Query(ctx context.Context, q Query) ([]Record, error)

	// Commit makes all of the writes durable, or none. No two may have the same key.
	// It returns a *ConflictError when a condition fails. After any other error the
	// writes may or may not have been applied.
	Commit(ctx context.Context, writes ...Write) error

	// Scan returns at most limit records of the whole store, in no particular order, and the cursor
	// of the next page, which is empty after the last. It is for a full export only.
	Scan(ctx context.Context, cursor string, limit int) (records []Record, next string, err error)
}

// Key names a record.
type Key struct {
	Partition string
	Sort      string // may be empty; not secret, since adapters keep it readable in order to sort by it
}

// Version identifies one write of a record. It is random, so that an adapter
// can tell its own retried write from another's. Zero stands for no record.
type Version uint64

// Record is a stored value.
type Record struct {
	Key     Key
	Value   []byte
	Version Version
	// ExpiresAt, unless zero, is when the adapter may drop the record, to the second.
	// That can happen days later, and reads return the record until then.
	ExpiresAt time.Time
}

// Exists reports whether the record was found.
func (r Record) Exists() bool { return r.Version != 0 }

// Consistency says how fresh a read must be.
type Consistency int

// The consistencies of a read.
const (
	Strong   Consistency = iota // has every write that this store acknowledged
	Eventual                    // may lag by a moment, and costs half as much
)

// Query selects a range of one partition.
type Query struct {
	Partition  string
	After      string // exclusive lower bound of the sort key; empty for none
	Before     string // exclusive upper bound; empty for none
	Descending bool
	Limit      int // must be positive
}
