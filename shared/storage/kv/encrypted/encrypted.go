// Package encrypted is a kv.Store that hashes partitions and encrypts values before another store sees them.
// Sort keys, versions and expiry times stay readable, since that store works with them.
//
// The cryptography runs in the caller's goroutine, so it never holds up a store's single writer.
package encrypted

import (
	"bytes"
	"context"
	"sync"

	"snip/shared/storage/kv"
)

// buffers each hold the encrypted values of one Commit.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

type store struct {
	inner kv.Store
	key   *Key
}

// New returns a store that keeps its records in inner, which must take partitions that are not
// UTF-8, and values that are over the limits by the length of a partition and 31 bytes.
func New(inner kv.Store, key *Key) kv.Store { return &store{inner, key} }

func (s *store) Get(ctx context.Context, read kv.Consistency, keys ...kv.Key) ([]kv.Record, error) {
	stored := make([]kv.Key, len(keys))
	for i, key := range keys {
		stored[i] = kv.Key{Partition: s.key.hash(key.Partition), Sort: key.Sort}
	}
	records, err := s.inner.Get(ctx, read, stored...)
	for i := 0; i < len(records) && err == nil; i++ {
		err = s.restore(&records[i], keys[i])
	}
	return records, err
}

func (s *store) Query(ctx context.Context, q kv.Query) ([]kv.Record, error) {
	q.Partition = s.key.hash(q.Partition)
	return s.decryptAll(s.inner.Query(ctx, q))
}

func (s *store) Scan(ctx context.Context, cursor string, limit int) ([]kv.Record, string, error) {
	records, next, err := s.inner.Scan(ctx, cursor, limit)
	records, err = s.decryptAll(records, err)
	return records, next, err
}

func (s *store) Commit(ctx context.Context, writes ...kv.Write) error {
	if err := kv.Validate(writes); err != nil { // the inner store sees neither the true keys nor the true sizes
		return err
	}
	buf := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buf)
	buf.Reset()
	stored := make([]kv.Write, len(writes))
	for i, write := range writes {
		stored[i] = write
		stored[i].Key.Partition = s.key.hash(write.Key.Partition)
		if write.Op == kv.OpPut {
			stored[i].Value = s.key.encrypt(buf, stored[i].Key, write.Record)
		}
	}
	err := s.inner.Commit(ctx, stored...)
	conflict, ok := kv.AsConflict(err)
	if !ok {
		return err
	}
	found := make(map[kv.Key]kv.Record, len(conflict.Found))
	for i, write := range writes {
		if r, failed := conflict.Found[stored[i].Key]; failed {
			if err := s.restore(&r, write.Key); err != nil {
				return err
			}
			found[write.Key] = r
		}
	}
	return &kv.ConflictError{Found: found}
}

// restore decrypts the record that was read for key, which may be absent.
func (s *store) restore(r *kv.Record, key kv.Key) error {
	if r.Exists() {
		return s.key.decrypt(r)
	}
	r.Key = key
	return nil
}

func (s *store) decryptAll(records []kv.Record, err error) ([]kv.Record, error) {
	for i := 0; i < len(records) && err == nil; i++ {
		err = s.key.decrypt(&records[i])
	}
	if err != nil {
		return nil, err
	}
	return records, nil
}
