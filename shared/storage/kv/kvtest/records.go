package kvtest

import (
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/storage/kv"
)

func (s suite) getKeepsOrder() {
	a, b, missing := s.put(key("a", ""), "1"), s.put(key("b", "x"), "2"), absent(key("a", "x"))
	s.requireStored(missing)
	s.requireStored(b, missing, a)
	s.requireStored(a, b, missing)
	s.requireStored()

	require.EventuallyWithT(s.t, func(t *assert.CollectT) {
		got, err := s.store.Get(s.t.Context(), kv.Eventual, b.Key, missing.Key, a.Key)
		require.NoError(t, err)
		assert.Equal(t, normalize([]kv.Record{b, missing, a}), normalize(got))
	}, time.Minute, 50*time.Millisecond)
}

func (s suite) valuesAreExact() {
	for _, value := range []string{"", "\x00", "\xff\xfe\r\n\x00", "текст", string(randomBytes(5000))} {
		record := s.put(key("item", ""), value)
		require.True(s.t, record.Exists())
		s.requireStored(record)
	}
	none := kv.Put(key("item", ""), nil)
	s.commit(none)
	s.requireStored(none.Record)
}

func (s suite) keysStayApart() {
	keys := []kv.Key{
		key("a", ""), key("A", ""), key("a ", ""), key("ab", ""), key("a", "b"), key("a", "B"), key("a#b", ""),
		key("a", "#"), key("a", " "), key("a", "-"), key("a", "1"), key("a", "01"), key("a", "1.0"),
		key("caf\u00e9", ""), key("cafe\u0301", ""), key("메뉴", "मेनू"), key("🍕", "🍕"), key(`'"%_\`, `'"%_\`),
		key(strings.Repeat("я", 500), strings.Repeat("я", 400)),
	}
	var records []kv.Record
	for i, k := range keys {
		records = append(records, s.put(k, strconv.Itoa(i)))
	}
	s.requireStored(records...)
}

func (s suite) putReplaces() {
	first := kv.Put(key("item", ""), randomBytes(9000)).WithExpiry(time.Now().Add(time.Hour))
	s.commit(first)
	s.requireStored(first.Record)

	second := s.put(first.Key, "short, and kept for ever")
	s.requireStored(second)
	assert.True(s.t, s.get(first.Key)[0].ExpiresAt.IsZero())

	third := kv.Put(first.Key, randomBytes(20000))
	s.commit(third)
	s.requireStored(third.Record)
}

func (s suite) deleteRemoves() {
	gone, neighbour := s.put(key("item", ""), "1"), s.put(key("item", "x"), "2")
	for range 2 {
		s.commit(kv.Delete(gone.Key))
		s.requireStored(absent(gone.Key), neighbour)
	}
}

func (s suite) expiryIsLazy() {
	past := time.Now().Add(-time.Second)
	write := kv.Put(key("item", ""), []byte("still here")).WithExpiry(past)
	s.commit(write)
	s.requireStored(write.Record)
	assert.True(s.t, s.get(write.Key)[0].ExpiresAt.Equal(past.Truncate(time.Second)))
	s.requireSame([]kv.Record{write.Record}, s.query(kv.Query{Partition: "item", Limit: 5}))
	s.conflict(kv.Put(write.Key, nil).IfAbsent())
}

func (s suite) callsAtTheLimits() {
	var many, large []kv.Write
	for i := range min(kv.MaxWrites, kv.MaxKeys) {
		many = append(many, kv.Put(key("many"+strconv.Itoa(i), ""), randomBytes(10)).IfAbsent())
	}
	for i := range kv.MaxCommitBytes / kv.MaxValueBytes {
		large = append(large, kv.Put(key("large", strconv.Itoa(i)), randomBytes(kv.MaxValueBytes)))
	}
	for _, writes := range [][]kv.Write{many, large} {
		s.commit(writes...)
		s.requireStored(recordsOf(writes)...)
	}
}
