package encrypted

import (
	"bytes"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/storage/kv"
	"snip/shared/storage/kv/kvtest"
	"snip/shared/storage/kv/sqlite"
)

func open(t testing.TB) (outer, inner kv.Store) {
	key, err := NewKey(bytes.Repeat([]byte{7}, SecretSize))
	require.NoError(t, err)
	db, err := sqlite.Open(filepath.Join(t.TempDir(), "records.db"), key.Fingerprint)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return New(db, key), db
}

func keyOf(n int) kv.Key { return kv.Key{Partition: "item#" + strconv.Itoa(n)} }

func scan(t *testing.T, s kv.Store) []kv.Record {
	records, _, err := s.Scan(t.Context(), "", 100)
	require.NoError(t, err)
	return records
}

func TestConformance(t *testing.T) {
	kvtest.Run(t, func(t *testing.T) kv.Store {
		s, _ := open(t)
		return s
	})
}

func TestAShortSecretIsRejected(t *testing.T) {
	_, err := NewKey(make([]byte, 16))
	require.ErrorContains(t, err, "must have 32")
}

func TestTheInnerStoreSeesOnlyTheSortKey(t *testing.T) {
	s, inner := open(t)
	write := kv.Put(kv.Key{Partition: "secret-id", Sort: "plain-sort"}, []byte("secret-value"))
	require.NoError(t, s.Commit(t.Context(), write))

	stored := scan(t, inner)
	require.Len(t, stored, 1)
	assert.Equal(t, "plain-sort", stored[0].Key.Sort)
	assert.NotContains(t, stored[0].Key.Partition+string(stored[0].Value), "secret")
	assert.Equal(t, "secret-value", string(write.Value), "the caller's value is untouched")
}

func TestAValueCannotBeMovedToAnotherKey(t *testing.T) {
	s, inner := open(t)
	keys := []kv.Key{keyOf(1), keyOf(2), {Partition: keyOf(1).Partition, Sort: "x"}}
	for _, key := range keys {
		require.NoError(t, s.Commit(t.Context(), kv.Put(key, nil)))
	}
	stored := scan(t, inner)
	for _, r := range stored {
		require.NoError(t, inner.Commit(t.Context(), kv.Put(r.Key, stored[0].Value)))
	}

	_, err := s.Get(t.Context(), kv.Strong, keys[0])
	require.NoError(t, err)
	for _, key := range keys[1:] {
		_, err = s.Get(t.Context(), kv.Strong, key)
		assert.ErrorIs(t, err, errDamaged)
		_, err = s.Query(t.Context(), kv.Query{Partition: key.Partition, Limit: 10})
		assert.ErrorIs(t, err, errDamaged)
		assert.ErrorIs(t, s.Commit(t.Context(), kv.Put(key, nil).IfAbsent()), errDamaged)
	}
	_, _, err = s.Scan(t.Context(), "", 10)
	assert.ErrorIs(t, err, errDamaged)
}

func TestCommitsOverTheLimitsAreRejected(t *testing.T) {
	s, _ := open(t)
	puts := func(count, size int) (writes []kv.Write) {
		for i := range count {
			writes = append(writes, kv.Put(keyOf(i), make([]byte, size)))
		}
		return writes
	}
	for _, writes := range [][]kv.Write{
		puts(kv.MaxWrites+1, 1), puts(1, kv.MaxValueBytes+1), puts(9, kv.MaxValueBytes),
		append(puts(1, 1), kv.Put(kv.Key{Partition: "\xff"}, nil)),
	} {
		require.Error(t, s.Commit(t.Context(), writes...))
		assert.Empty(t, scan(t, s))
	}
}
