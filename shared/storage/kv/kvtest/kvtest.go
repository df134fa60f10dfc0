// Package kvtest is the conformance suite that every adapter of package kv runs.
package kvtest

import (
	"crypto/rand"
	"testing"

	"github.com/stretchr/testify/require"

	"snip/shared/storage/kv"
)

// Run holds an adapter to the comments of kv.Store. Each call of open must return an empty store.
func Run(t *testing.T, open func(t *testing.T) kv.Store) {
	for _, test := range []struct {
		name string
		run  func(suite)
	}{
		{"get keeps the order of its keys", suite.getKeepsOrder},
		{"values come back exactly", suite.valuesAreExact},
		{"similar keys stay apart", suite.keysStayApart},
		{"put replaces the whole record", suite.putReplaces},
		{"delete", suite.deleteRemoves},
		{"records outlive their expiry", suite.expiryIsLazy},
		{"calls at the limits", suite.callsAtTheLimits},
		{"conditions", suite.conditions},
		{"a conflict changes nothing and reports every failed condition", suite.conflictIsAtomic},
		{"a commit cannot name a key twice", suite.repeatedKeyIsRejected},
		{"a write with an error fails its commit", suite.failedWriteIsRejected},
		{"one of many racing inserts wins", suite.racingInserts},
		{"racing transactions lose no update", suite.racingTransactions},
		{"query bounds and order", suite.queryRanges},
		{"query pages past a megabyte", suite.queryPages},
		{"scan", suite.scanFindsAll},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(suite{t, open(t)}) })
	}
}

type suite struct {
	t     *testing.T
	store kv.Store
}

func (s suite) commit(writes ...kv.Write) {
	s.t.Helper()
	require.NoError(s.t, s.store.Commit(s.t.Context(), writes...))
}

func (s suite) put(key kv.Key, value string) kv.Record {
	s.t.Helper()
	write := kv.Put(key, []byte(value))
	s.commit(write)
	return write.Record
}

func (s suite) get(keys ...kv.Key) []kv.Record {
	s.t.Helper()
	records, err := s.store.Get(s.t.Context(), kv.Strong, keys...)
	require.NoError(s.t, err)
	require.Len(s.t, records, len(keys))
	return records
}

// requireStored requires that the store has exactly these records under their keys.
func (s suite) requireStored(want ...kv.Record) {
	s.t.Helper()
	keys := make([]kv.Key, len(want))
	for i, record := range want {
		keys[i] = record.Key
	}
	s.requireSame(want, s.get(keys...))
}

func (s suite) requireSame(want, got []kv.Record) {
	s.t.Helper()
	require.Equal(s.t, normalize(want), normalize(got))
}

// normalized is a record without what adapters may differ in: time zones, and nil against empty.
type normalized struct {
	Key     kv.Key
	Value   string
	Version kv.Version
	Expires int64
}

func normalize(records []kv.Record) []normalized {
	all := make([]normalized, len(records))
	for i, r := range records {
		all[i] = normalized{r.Key, string(r.Value), r.Version, r.ExpiresAt.Unix()}
	}
	return all
}

func recordsOf(writes []kv.Write) []kv.Record {
	records := make([]kv.Record, len(writes))
	for i, write := range writes {
		records[i] = write.Record
	}
	return records
}

func key(partition, sort string) kv.Key { return kv.Key{Partition: partition, Sort: sort} }

func absent(key kv.Key) kv.Record { return kv.Record{Key: key} }

func randomBytes(size int) []byte {
	value := make([]byte, size)
	rand.Read(value)
	return value
}
