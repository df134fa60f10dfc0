package sqlite

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3/util/vfsutil"
	"github.com/ncruces/go-sqlite3/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"snip/shared/storage/kv"
)

type countedFile struct {
	vfs.File
	writes int
}

func (f *countedFile) WriteAt(p []byte, at int64) (int, error) {
	f.writes++
	return f.File.WriteAt(p, at)
}

func TestCoalescingChangesNoByte(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		var plain, underlying vfsutil.SliceFile
		wal := &walFile{File: &underlying}
		require.NoError(t, wal.coalesce(func() error {
			for i := range rapid.IntRange(1, 30).Draw(t, "writes") {
				p, at := []byte{byte(i + 1), byte(i + 1), byte(i + 1)}[:rapid.IntRange(1, 3).Draw(t, "size")], rapid.Int64Range(0, 12).Draw(t, "at")
				_, _ = plain.WriteAt(p, at)
				_, err := wal.WriteAt(p, at)
				require.NoError(t, err)
				if rapid.IntRange(0, 9).Draw(t, "read") == 0 {
					read := make([]byte, len(plain))
					_, _ = wal.ReadAt(read, 0)
					require.Equal(t, []byte(plain), read)
				}
			}
			return wal.Sync(0)
		}))
		require.Equal(t, plain, underlying)
	})
}

func TestAFailedCommitWritesNothingLater(t *testing.T) {
	underlying := countedFile{File: new(vfsutil.SliceFile)}
	wal := &walFile{File: &underlying}
	require.Error(t, wal.coalesce(func() error {
		_, _ = wal.WriteAt([]byte("page"), 10)
		_, _ = wal.WriteAt([]byte("head"), 6)
		return errors.New("failed")
	}))
	require.NoError(t, wal.Sync(0))
	assert.Zero(t, underlying.writes)
}

func TestACommitIsOneWriteToTheLog(t *testing.T) {
	s := openNew(t)
	wal, err := s.writer.conn.wal()
	require.NoError(t, err)
	underlying := &countedFile{File: wal.File}
	wal.File = underlying

	require.NoError(t, s.Commit(t.Context(), kv.Put(keyOf(1), randomBytes(100<<10))))
	assert.Equal(t, 1, underlying.writes)
}

// A transaction that outgrows the cache writes pages early, and its commit goes back to amend them.
func TestALargeCommitIsRecoveredFromTheLogAlone(t *testing.T) {
	s := openNew(t)
	exec(t, s, "PRAGMA cache_size = 10")
	var writes []kv.Write
	for i := range kv.MaxWrites {
		writes = append(writes, kv.Put(keyOf(i), randomBytes(300*i)))
	}
	require.NoError(t, s.Commit(t.Context(), writes...))

	crashed := filepath.Join(t.TempDir(), "crashed.db")
	for _, suffix := range []string{"", "-wal"} {
		content, err := os.ReadFile(pathOf(s) + suffix)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(crashed+suffix, content, 0o600))
	}
	recovered := openAt(t, crashed)
	for _, write := range writes[1:] {
		assert.Equal(t, write.Record, get(t, recovered, write.Key))
	}
	assert.Equal(t, "ok", pragma(t, recovered, "integrity_check"))
}
