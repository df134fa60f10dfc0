// Package record is the stored form of every value: one byte of format version, then CBOR.
package record

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"sync"

	"github.com/fxamacker/cbor/v2"

	"snip/shared/domain/fault"
	"snip/shared/storage/kv"
)

// Format is the newest version that this build reads. Raise it for any field that an older
// build must not overlook, such as a new gate, and return it from Versioned where that field is set.
const Format = 2

// Versioned is a value that may need a newer format than the first, which an older build
// then rejects. All others stay in the first, so that old and new builds can run side by side.
type Versioned interface{ Format() byte }

var (
	encoding = must(cbor.EncOptions{Time: cbor.TimeRFC3339Nano}.UserBufferEncMode())
	decoding = must(cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid}.DecMode())
	scratch  = sync.Pool{New: func() any { return new(bytes.Buffer) }}
)

// Encode returns the stored form of v. It gives a fault.Invalid for a time that RFC 3339 cannot write.
func Encode(v any) ([]byte, error) {
	buf := scratch.Get().(*bytes.Buffer)
	defer scratch.Put(buf)
	buf.Reset()
	format := byte(1)
	if versioned, ok := v.(Versioned); ok {
		format = versioned.Format()
	}
	buf.WriteByte(format)
	err := encoding.MarshalToBuffer(v, buf)
	if _, badTime := errors.AsType[*cbor.UnsupportedValueError](err); badTime {
		return nil, &fault.Error{Kind: fault.Invalid, Message: "a time is not in the years 1 to 9999", Cause: err}
	} else if err != nil {
		return nil, fmt.Errorf("encode a record: %w", err)
	}
	return bytes.Clone(buf.Bytes()), nil
}

// Size returns the length of v's stored form, or 0 if it has none.
func Size(v any) int {
	data, _ := Encode(v) // the Commit of its Put reports the error
	return len(data)
}

// Decode reads what Encode wrote.
func Decode(data []byte, v any) error {
	switch {
	case len(data) == 0:
		return errors.New("a stored record is empty")
	case data[0] > Format:
		return fmt.Errorf("a stored record has format %d, and this snip reads up to %d; upgrade snip", data[0], Format)
	}
	if err := decoding.Unmarshal(data[1:], v); err != nil {
		return fmt.Errorf("decode a stored record: %w", err)
	}
	return nil
}

// Put returns the write that stores v under key. If v cannot be encoded, the write fails its Commit.
func Put(key kv.Key, v any) kv.Write {
	data, err := Encode(v)
	write := kv.Put(key, data)
	write.Err = err
	return write
}

// Value decodes r, and gives the zero value when r is absent.
func Value[T any](r kv.Record) (v T, err error) {
	if r.Exists() {
		err = Decode(r.Value, &v)
	}
	return v, err
}

// Get reads one record strongly. An absent one gives the zero value and version.
func Get[T any](ctx context.Context, s kv.Store, key kv.Key) (v T, version kv.Version, err error) {
	records, err := s.Get(ctx, kv.Strong, key)
	if err != nil {
		return v, 0, err
	}
	v, err = Value[T](records[0])
	return v, records[0].Version, err
}

// Getter is a kv.Store's Get, or one that chooses among stores.
type Getter func(context.Context, kv.Consistency, ...kv.Key) ([]kv.Record, error)

// GetAll reads and parses the record of each id, in as many calls as that takes. The ids must be distinct.
func GetAll[ID, T any](ctx context.Context, get Getter, read kv.Consistency, ids []ID, keyOf func(ID) kv.Key, parse func(kv.Record) (T, error)) ([]T, error) {
	values := make([]T, len(ids))
	for done := 0; done < len(ids); done += kv.MaxKeys {
		keys := make([]kv.Key, min(len(ids)-done, kv.MaxKeys))
		for i := range keys {
			keys[i] = keyOf(ids[done+i])
		}
		records, err := get(ctx, read, keys...)
		for i := 0; i < len(records) && err == nil; i++ {
			values[done+i], err = parse(records[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// Update rewrites one record, running change again whenever another writer got in first.
func Update[T any](ctx context.Context, s kv.Store, key kv.Key, change func(*T) error) error {
	return kv.RetryOnConflict(ctx, func() error {
		v, version, err := Get[T](ctx, s, key)
		if err != nil {
			return err
		}
		if err := change(&v); err != nil {
			return err
		}
		return s.Commit(ctx, Put(key, v).If(version))
	})
}

// Page decodes up to q.Limit records, and returns the sort key of the last if more follow.
func Page[T any](ctx context.Context, s kv.Store, q kv.Query) (values []T, next string, err error) {
	limit := q.Limit
	q.Limit++
	records, err := s.Query(ctx, q)
	if err != nil {
		return nil, "", err
	}
	if len(records) > limit {
		records = records[:limit]
		next = records[limit-1].Key.Sort
	}
	values = make([]T, len(records))
	for i, r := range records {
		if err := Decode(r.Value, &values[i]); err != nil {
			return nil, "", err
		}
	}
	return values, next, nil
}

// Digest turns values that are secret, or of any length, into a part of a key.
func Digest(values ...string) string {
	hash := sha256.New()
	for _, v := range values {
		// With its length, so that ("ab", "c") and ("a", "bc") differ.
		hash.Write(append(binary.AppendUvarint(nil, uint64(len(v))), v...))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
