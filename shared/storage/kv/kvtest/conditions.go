package kvtest

import (
	"maps"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"snip/shared/storage/kv"
)

// conflict commits writes that must fail a condition, and returns what they found.
func (s suite) conflict(writes ...kv.Write) []kv.Record {
	s.t.Helper()
	err := s.store.Commit(s.t.Context(), writes...)
	conflict, ok := kv.AsConflict(err)
	require.True(s.t, ok, "want a conflict, got %v", err)
	for key, record := range conflict.Found {
		require.Equal(s.t, key, record.Key)
	}
	return slices.Collect(maps.Values(conflict.Found))
}

// conditions crosses every operation with every state and expectation, alone and in a transaction.
func (s suite) conditions() {
	const current, stale kv.Version = 11, 13
	for name, op := range map[string]func(kv.Key) kv.Write{
		"put":    func(k kv.Key) kv.Write { return kv.Put(k, []byte("new")) },
		"delete": kv.Delete,
		"check":  func(k kv.Key) kv.Write { return kv.Check(k, 0) },
	} {
		for _, c := range []struct {
			name             string
			stored, expected kv.Version
		}{
			{"absent as expected", 0, 0},
			{"unexpectedly absent", 0, current},
			{"present as expected", current, current},
			{"unexpectedly present", current, 0},
			{"changed", current, stale},
		} {
			for mode, others := range map[string][]kv.Write{"alone": nil, "in a transaction": {kv.Delete(key("other", ""))}} {
				s.t.Run(name+" "+c.name+" "+mode, func(t *testing.T) {
					suite{t, s.store}.condition(op(key(t.Name(), "")).If(c.expected), c.stored, others)
				})
			}
		}
	}
}

func (s suite) condition(write kv.Write, stored kv.Version, others []kv.Write) {
	before := absent(write.Key)
	if stored != 0 {
		setup := kv.Put(write.Key, []byte("old")).WithExpiry(time.Now().Add(time.Hour))
		setup.Version = stored
		s.commit(setup)
		before = setup.Record
	}
	writes := append([]kv.Write{write}, others...)
	if write.Expected != stored {
		s.requireSame([]kv.Record{before}, s.conflict(writes...))
		s.requireStored(before)
		return
	}
	s.commit(writes...)
	s.requireStored(map[kv.Op]kv.Record{kv.OpPut: write.Record, kv.OpDelete: absent(write.Key), kv.OpCheck: before}[write.Op])
}

func (s suite) conflictIsAtomic() {
	replaced, deleted := s.put(key("replaced", ""), "1"), s.put(key("deleted", ""), "2")
	taken, checked := s.put(key("taken", "x"), string(randomBytes(6000))), s.put(key("checked", ""), "4")
	fresh, missing := key("fresh", ""), key("missing", "")
	valid := []kv.Write{
		kv.Put(fresh, []byte("new")).IfAbsent(),
		kv.Put(replaced.Key, []byte("new")).If(replaced.Version),
		kv.Delete(deleted.Key),
		kv.Check(checked.Key, checked.Version),
	}
	failing := []kv.Write{kv.Put(taken.Key, nil).IfAbsent(), kv.Check(missing, 7)}

	for _, writes := range [][]kv.Write{slices.Concat(valid, failing), slices.Concat(failing, valid)} {
		assert.ElementsMatch(s.t, normalize([]kv.Record{taken, absent(missing)}), normalize(s.conflict(writes...)))
		s.requireStored(absent(fresh), replaced, deleted, checked, taken)
	}
	s.commit(valid...)
	s.requireStored(valid[0].Record, valid[1].Record, absent(deleted.Key), checked)
}

func (s suite) repeatedKeyIsRejected() {
	secret := key("a-secret-id", "")
	err := s.store.Commit(s.t.Context(), kv.Put(secret, []byte("1")), kv.Put(secret, []byte("2")))
	require.Error(s.t, err)
	assert.NotContains(s.t, err.Error(), secret.Partition)
	s.requireStored(absent(secret))
}

func (s suite) failedWriteIsRejected() {
	valid, failed := kv.Put(key("valid", ""), nil), kv.Put(key("failed", ""), nil)
	failed.Err = assert.AnError
	require.ErrorIs(s.t, s.store.Commit(s.t.Context(), valid, failed), assert.AnError)
	s.requireStored(absent(valid.Key), absent(failed.Key))
}

func (s suite) racingInserts() {
	const racers = 20
	writes, errs := make([]kv.Write, racers), make([]error, racers)
	var racing sync.WaitGroup
	for i := range racers {
		writes[i] = kv.Put(key("alias", ""), []byte(strconv.Itoa(i))).IfAbsent()
		racing.Go(func() { errs[i] = s.store.Commit(s.t.Context(), writes[i]) })
	}
	racing.Wait()

	var winners []kv.Record
	for i, err := range errs {
		if _, lost := kv.AsConflict(err); !lost {
			require.NoError(s.t, err)
			winners = append(winners, writes[i].Record)
		}
	}
	require.Len(s.t, winners, 1)
	s.requireStored(winners...)
}

// racingTransactions has each racer lengthen a shared record and add one of its own, in one Commit.
func (s suite) racingTransactions() {
	const racers, rounds = 6, 4
	shared := key("counter", "")
	var racing errgroup.Group
	for range racers {
		racing.Go(func() (err error) {
			for round := 0; round < rounds && err == nil; round++ {
				err = kv.RetryOnConflict(s.t.Context(), func() error {
					found, err := s.store.Get(s.t.Context(), kv.Strong, shared)
					if err != nil {
						return err
					}
					next := kv.Put(shared, append(found[0].Value, 'x')).If(found[0].Version)
					entry := kv.Put(key("entries", strconv.FormatUint(uint64(next.Version), 10)), nil)
					return s.store.Commit(s.t.Context(), entry, next)
				})
			}
			return err
		})
	}
	require.NoError(s.t, racing.Wait())
	assert.Len(s.t, s.get(shared)[0].Value, racers*rounds)
	assert.Len(s.t, s.query(kv.Query{Partition: "entries", Limit: 1000}), racers*rounds)
}
