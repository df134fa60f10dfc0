package kvtest

import (
	"slices"
	"strconv"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/storage/kv"
)

func (s suite) query(q kv.Query) []kv.Record {
	s.t.Helper()
	records, err := s.store.Query(s.t.Context(), q)
	require.NoError(s.t, err)
	return records
}

func (s suite) queryRanges() {
	// In the order of their UTF-8 bytes, which for the last two is not that of UTF-16.
	sorts := []string{"", "10", "9", "B", "a", "a#1", "ab", "é", "\uff21", "🍕"}
	records := make([]kv.Record, len(sorts))
	for i, sort := range slices.Backward(sorts) {
		records[i] = s.put(key("list", sort), "value of "+sort)
	}
	s.put(key("lis", "t"), "another partition")
	s.put(key("list2", "a"), "another partition")

	for _, c := range []struct {
		after, before string
		want          []kv.Record
	}{
		{"", "", records},
		{"a", "", records[5:]},
		{"", "a", records[:4]},
		{"9", "ab", records[3:6]},
		{"8", "ac", records[2:7]},
		{"a#", "a$", records[5:6]},
		{"a", "a#1", nil},
		{"a", "a", nil},
		{"b", "a", nil},
		{"🍕", "", nil},
	} {
		for _, limit := range []int{1, 2, 100} {
			q := kv.Query{Partition: "list", After: c.after, Before: c.before, Limit: limit}
			want := slices.Clone(c.want)
			count := min(limit, len(want))
			assert.Equal(s.t, normalize(want[:count]), normalize(s.query(q)), "%+v", q)

			q.Descending = true
			slices.Reverse(want)
			assert.Equal(s.t, normalize(want[:count]), normalize(s.query(q)), "%+v", q)
		}
	}
	assert.Empty(s.t, s.query(kv.Query{Partition: "unknown", Limit: 10}))
}

// putLarge stores more than two of DynamoDB's pages, in order.
func (s suite) putLarge(partition string) []kv.Record {
	var writes []kv.Write
	for i := range 9 {
		writes = append(writes, kv.Put(key(partition, strconv.Itoa(i)), randomBytes(300<<10)))
	}
	s.commit(writes...)
	return recordsOf(writes)
}

func (s suite) queryPages() {
	records := s.putLarge("large")
	s.requireSame(records[:8], s.query(kv.Query{Partition: "large", Limit: 8}))
	slices.Reverse(records)
	s.requireSame(records, s.query(kv.Query{Partition: "large", Descending: true, Limit: 50}))
}

func (s suite) scanFindsAll() {
	assert.Empty(s.t, s.scan(10))

	want := s.putLarge("large")
	for i := range 12 {
		want = append(want, s.put(key("메뉴/"+strconv.Itoa(i/2), []string{"", "é"}[i%2]), strconv.Itoa(i)))
	}
	expiring := kv.Put(key("expiring", ""), nil).WithExpiry(time.Now().Add(time.Hour))
	s.commit(expiring, kv.Delete(want[0].Key))
	want[0] = expiring.Record

	for _, limit := range []int{1, 7, len(want), 1000} {
		assert.ElementsMatch(s.t, normalize(want), normalize(s.scan(limit)), "pages of %d", limit)
	}
}

func (s suite) scan(limit int) []kv.Record {
	s.t.Helper()
	var all []kv.Record
	for cursor := ""; ; {
		page, next, err := s.store.Scan(s.t.Context(), cursor, limit)
		require.NoError(s.t, err)
		require.LessOrEqual(s.t, len(page), limit)
		all = append(all, page...)
		if next == "" {
			return all
		}
		require.NotEqual(s.t, cursor, next)
		cursor = next
	}
}
