package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"snip/shared/domain/fault"
	"snip/shared/storage/kv"
)

const (
	selectOne   = "SELECT version, reclaim, sealed FROM records WHERE partition = ? AND sort = ?"
	selectRows  = "SELECT version, reclaim, sealed, partition, sort, id FROM records "
	selectRange = selectRows + "WHERE partition = ? AND sort >= ? AND sort < ? ORDER BY sort"
	selectPage  = selectRows + "WHERE id > ? ORDER BY id"

	afterEverySort = "\xff" // no UTF-8 has this byte
)

// Get implements kv.Store. Every read is strong.
func (s *Store) Get(ctx context.Context, _ kv.Consistency, keys ...kv.Key) ([]kv.Record, error) {
	if len(keys) > kv.MaxKeys {
		return nil, fmt.Errorf("sqlite: a Get of %d keys is over the limit", len(keys))
	}
	records := make([]kv.Record, len(keys))
	err := s.readers.read(ctx, len(keys), func(c *conn) (err error) {
		for i := 0; i < len(keys) && err == nil; i++ {
			records[i], err = fetch(c, keys[i])
		}
		return err
	})
	return records, err
}

// Query implements kv.Store.
func (s *Store) Query(ctx context.Context, q kv.Query) ([]kv.Record, error) {
	query, from := selectRange, ""
	if q.Descending {
		query = selectRange + " DESC"
	}
	if q.After != "" {
		from = q.After + "\x00"
	}
	records, _, err := s.list(ctx, q.Limit, query, blob(q.Partition), from, cmp.Or(q.Before, afterEverySort))
	return records, err
}

// Scan implements kv.Store. A record keeps its place when it is replaced.
func (s *Store) Scan(ctx context.Context, cursor string, limit int) ([]kv.Record, string, error) {
	after, err := strconv.ParseInt(cmp.Or(cursor, "0"), 10, 64)
	if err != nil {
		return nil, "", fault.InField("cursor", "is not one that this server gave out")
	}
	records, last, err := s.list(ctx, limit, selectPage, after)
	if err != nil || len(records) < limit {
		return records, "", err
	}
	return records, strconv.FormatInt(last, 10), nil
}

// list returns the first rows of a selectRows query, and the id of the last of them.
func (s *Store) list(ctx context.Context, limit int, query string, args ...any) (records []kv.Record, last int64, err error) {
	if limit < 1 {
		return nil, 0, errors.New("sqlite: a limit must be positive")
	}
	err = s.readers.read(ctx, limit, func(c *conn) error {
		return c.query(limit, func(r row) error {
			last = r.ColumnInt64(5)
			records = append(records, recordOf(kv.Key{Partition: string(r.ColumnRawBlob(3)), Sort: r.ColumnText(4)}, r))
			return nil
		}, query, args...)
	})
	return records, last, err
}

func fetch(c *conn, key kv.Key) (record kv.Record, err error) {
	record.Key = key
	err = c.query(1, func(r row) error {
		record = recordOf(key, r)
		return nil
	}, selectOne, blob(key.Partition), key.Sort)
	return record, err
}

// recordOf reads a row that begins with the columns of selectOne.
func recordOf(key kv.Key, r row) kv.Record {
	record := kv.Record{Key: key, Value: r.ColumnBlob(2, nil), Version: kv.Version(r.ColumnInt64(0))}
	if expires := r.ColumnInt64(1); expires != 0 {
		record.ExpiresAt = time.Unix(expires, 0)
	}
	return record
}
