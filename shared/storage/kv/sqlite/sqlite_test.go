package sqlite

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"snip/shared/domain/fault"
	"snip/shared/storage/kv"
	"snip/shared/storage/kv/kvtest"
)

var fingerprint = []byte("fingerprint")

func openAt(t testing.TB, path string) *Store {
	s, err := Open(path, fingerprint)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func openNew(t testing.TB) *Store {
	return openAt(t, filepath.Join(t.TempDir(), "odd name #1 100%.db"))
}

func pathOf(s *Store) string { return s.writer.conn.db.Filename("").String() }

func pragma(t *testing.T, s *Store, name string) (value string) {
	require.NoError(t, s.writer.conn.query(1, func(r row) error {
		value = r.ColumnText(0)
		return nil
	}, "PRAGMA "+name))
	return value
}

func keyOf(n int) kv.Key { return kv.Key{Partition: "item#" + strconv.Itoa(n)} }

func randomBytes(size int) []byte {
	value := make([]byte, size)
	rand.Read(value)
	return value
}

func get(t testing.TB, s *Store, key kv.Key) kv.Record {
	records, err := s.Get(t.Context(), kv.Strong, key)
	require.NoError(t, err)
	return records[0]
}

func exec(t *testing.T, s *Store, query string) {
	_, err := s.writer.conn.exec(query)
	require.NoError(t, err)
}

// onDisk returns the bytes of the file and of its log.
func onDisk(t *testing.T, s *Store) []byte {
	var all []byte
	for _, suffix := range []string{"", "-wal"} {
		content, err := os.ReadFile(pathOf(s) + suffix)
		require.NoError(t, err)
		all = append(all, content...)
	}
	return all
}

func TestConformance(t *testing.T) {
	kvtest.Run(t, func(t *testing.T) kv.Store { return openNew(t) })
}

func TestWritesAreSyncedToALog(t *testing.T) {
	s := openNew(t)
	for name, want := range map[string]string{"journal_mode": "wal", "synchronous": "2", "secure_delete": "1", "max_page_count": "218103807"} {
		assert.Equal(t, want, pragma(t, s, name), name)
	}
}

func TestOnlyTheOwnerCanReadTheFiles(t *testing.T) {
	s := openNew(t)
	for _, suffix := range []string{"", "-wal", "-shm"} {
		info, err := os.Stat(pathOf(s) + suffix)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode(), suffix)
	}
}

func TestEachSystemsPathsBecomeURIs(t *testing.T) {
	for path, want := range map[string]string{
		"/var/a b?#%.db": "file:///var/a%20b%3F%23%25.db", "C:/data/a.db": "file:C:/data/a.db", "//host/share/a.db": "file:////host/share/a.db",
	} {
		assert.Equal(t, want, fileURI(path))
	}
}

func TestOpenRejects(t *testing.T) {
	s := openNew(t)
	_, err := Open(pathOf(s), []byte("another"))
	require.ErrorIs(t, err, ErrWrongKey)

	exec(t, s, "PRAGMA user_version = "+strconv.Itoa(Format+1))
	_, err = Open(pathOf(s), fingerprint)
	require.ErrorContains(t, err, "run a newer snip")
}

// commitTogether queues commits while the writer is held up, so that they share a transaction.
func commitTogether(t *testing.T, s *Store, writes ...kv.Write) []error {
	results := make([]error, len(writes))
	var commits errgroup.Group
	s.writer.mu.Lock()
	// The writer takes this one, whose size fills a batch, and waits for its turn.
	filler := &call{size: maxBatchBytes, work: func(*conn) error { return nil }}
	filler.done.Add(1)
	s.writer.queue.calls <- filler
	require.Eventually(t, func() bool { return len(s.writer.queue.calls) == 0 }, time.Minute, time.Millisecond)
	for i, write := range writes {
		commits.Go(func() error {
			results[i] = s.Commit(t.Context(), write)
			return nil
		})
		require.Eventually(t, func() bool { return len(s.writer.queue.calls) == i+1 }, time.Minute, time.Millisecond)
	}
	s.writer.mu.Unlock()
	require.NoError(t, commits.Wait())
	return results
}

func TestAConflictFailsOnlyItsOwnCommit(t *testing.T) {
	s := openNew(t)
	first := kv.Put(keyOf(1), []byte("first")).IfAbsent()
	results := commitTogether(t, s, first, kv.Put(keyOf(1), nil).IfAbsent(), kv.Put(keyOf(2), nil).IfAbsent())

	assert.NoError(t, results[0])
	assert.Equal(t, &kv.ConflictError{Found: map[kv.Key]kv.Record{keyOf(1): first.Record}}, results[1])
	assert.NoError(t, results[2])
	assert.Equal(t, first.Record, get(t, s, keyOf(1)))
	assert.True(t, get(t, s, keyOf(2)).Exists())
}

func TestAFullFileFailsTheWholeBatchAndRecovers(t *testing.T) {
	s := openNew(t)
	exec(t, s, "PRAGMA max_page_count = 20")
	small, large := kv.Put(keyOf(1), nil).IfAbsent(), kv.Put(keyOf(2), randomBytes(200<<10))

	// The second would be a conflict, but with a write that never happened.
	for _, err := range commitTogether(t, s, small, small, large) {
		assert.True(t, fault.Is(err, fault.DiskFull), "%v", err)
	}
	assert.False(t, get(t, s, keyOf(1)).Exists())

	exec(t, s, "PRAGMA max_page_count = 1000")
	require.NoError(t, s.Commit(t.Context(), small, large))
}

func TestTwoStoresShareAFile(t *testing.T) {
	first := openNew(t)
	var writers errgroup.Group
	for n, s := range []*Store{first, openAt(t, pathOf(first))} {
		writers.Go(func() (err error) {
			for i := 0; i < 20 && err == nil; i++ {
				err = s.Commit(t.Context(), kv.Put(keyOf(2*i+n), nil).IfAbsent())
			}
			return err
		})
	}
	require.NoError(t, writers.Wait())
	records, _, err := first.Scan(t.Context(), "", 100)
	require.NoError(t, err)
	assert.Len(t, records, 40)
}

func TestCallsFailWhenCancelledOrClosed(t *testing.T) {
	s := openNew(t)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, s.Commit(cancelled, kv.Put(keyOf(1), nil)), context.Canceled)
	assert.False(t, get(t, s, keyOf(1)).Exists())

	require.NoError(t, s.Close())
	require.ErrorIs(t, s.Commit(t.Context(), kv.Put(keyOf(1), nil)), errClosed)
	require.ErrorIs(t, s.Reclaim(t.Context(), time.Now()), errClosed)
	_, err := s.Get(t.Context(), kv.Strong, keyOf(1))
	require.ErrorIs(t, err, errClosed)
}
