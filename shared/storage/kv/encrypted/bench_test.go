package encrypted

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"snip/shared/storage/kv"
)

const (
	benchRecords = 200_000
	benchWriters = 32
)

func openFilled(b *testing.B) kv.Store {
	s, _ := open(b)
	value := make([]byte, 150)
	inParallel(b, benchRecords/kv.MaxWrites, func(batch int) error {
		writes := make([]kv.Write, kv.MaxWrites)
		for i := range writes {
			writes[i] = kv.Put(keyOf(batch*len(writes)+i), value)
		}
		return s.Commit(b.Context(), writes...)
	})
	return s
}

func inParallel(b *testing.B, count int, work func(n int) error) {
	var next atomic.Int64
	var writers errgroup.Group
	for range benchWriters {
		writers.Go(func() error {
			for n := int(next.Add(1)); n <= count; n = int(next.Add(1)) {
				if err := work(n - 1); err != nil {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(b, writers.Wait())
}

func BenchmarkStore(b *testing.B) {
	s, link, paste := openFilled(b), make([]byte, 150), make([]byte, 5000)
	var made atomic.Int64
	fresh := func() kv.Key { return keyOf(benchRecords + int(made.Add(1))) }

	b.Run("get", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if _, err := s.Get(b.Context(), kv.Strong, keyOf(rand.N(benchRecords))); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("create link", func(b *testing.B) {
		b.ReportAllocs()
		inParallel(b, b.N, func(int) error { return s.Commit(b.Context(), kv.Put(fresh(), link).IfAbsent()) })
	})
	b.Run("create paste", func(b *testing.B) {
		b.ReportAllocs()
		inParallel(b, b.N, func(n int) error {
			now := time.Now()
			task := kv.Key{Partition: fmt.Sprint("due#", n%16), Sort: fmt.Sprint(now.UnixNano())}
			return s.Commit(b.Context(), kv.Put(fresh(), paste).IfAbsent().WithExpiry(now), kv.Put(task, link[:40]))
		})
	})
}
