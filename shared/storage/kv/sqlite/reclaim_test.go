package sqlite

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/storage/kv"
)

func TestReclaimDropsOnlyWhatHasExpired(t *testing.T) {
	s, now := openNew(t), time.Now()
	for batch := range 5 {
		var writes []kv.Write
		for i := range kv.MaxWrites {
			writes = append(writes, kv.Put(keyOf(batch*kv.MaxWrites+i), nil).WithExpiry(now))
		}
		require.NoError(t, s.Commit(t.Context(), writes...))
	}
	require.NoError(t, s.Commit(t.Context(), kv.Put(keyOf(1), nil), kv.Put(keyOf(2), nil).WithExpiry(now.Add(time.Second))))

	require.NoError(t, s.Reclaim(t.Context(), now))
	left, _, err := s.Scan(t.Context(), "", 1000)
	require.NoError(t, err)
	require.Len(t, left, 2)
	assert.Equal(t, []kv.Key{keyOf(1), keyOf(2)}, []kv.Key{left[0].Key, left[1].Key})
}

func TestNoStatementScansTheTable(t *testing.T) {
	s := openNew(t)
	for _, query := range []string{deleteExpired, selectOne, selectRange, selectRange + " DESC"} {
		var plan string
		require.NoError(t, s.writer.conn.query(100, func(r row) error {
			plan += r.ColumnText(3) + "\n"
			return nil
		}, "EXPLAIN QUERY PLAN "+query))
		assert.Contains(t, plan, "INDEX records_by_")
		assert.NotRegexp(t, "SCAN|TEMP B-TREE", plan)
	}
}

func TestDeletedBytesLeaveTheDisk(t *testing.T) {
	// Enough that SQLite leaves copies behind as it merges pages, which it does for one row in a thousand.
	const count, sampleSize = 10_000, 16
	s, random := openNew(t), rand.New(rand.NewPCG(1, 2))
	commitAll := func(numbers []int, write func(kv.Key) kv.Write) {
		for batch := range slices.Chunk(numbers, kv.MaxWrites) {
			var writes []kv.Write
			for _, n := range batch {
				writes = append(writes, write(keyOf(n)))
			}
			require.NoError(t, s.Commit(t.Context(), writes...))
		}
	}
	samples := func() map[string]bool {
		found := map[string]bool{}
		require.NoError(t, s.writer.conn.query(count, func(r row) error {
			found[string(r.ColumnRawBlob(0)[:sampleSize])] = true
			return nil
		}, "SELECT sealed FROM records"))
		return found
	}
	commitAll(random.Perm(count), func(key kv.Key) kv.Write {
		return kv.Put(key, randomBytes([]int{150, 150, 900, 900, 5000}[random.IntN(5)]))
	})
	written := samples()
	commitAll(random.Perm(count)[:count*2/3], kv.Delete)
	kept := samples()

	require.NoError(t, s.Reclaim(t.Context(), time.Now()))
	left := map[string]bool{}
	for disk := onDisk(t, s); len(disk) >= sampleSize; disk = disk[1:] {
		if written[string(disk[:sampleSize])] {
			left[string(disk[:sampleSize])] = true
		}
	}
	assert.True(t, maps.Equal(kept, left), "%d records are kept, and %d are on the disk", len(kept), len(left))

	assert.Equal(t, "ok", pragma(t, s, "integrity_check"))
	records, _, err := s.Scan(t.Context(), "", count)
	require.NoError(t, err)
	assert.Len(t, records, len(kept))
}
