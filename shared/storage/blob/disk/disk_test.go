package disk

import (
	"bytes"
	"crypto/rand"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/storage/blob"
)

var testKey = bytes.Repeat([]byte{7}, 32)

func openNew(t testing.TB) *Store {
	s, err := Open(t.TempDir(), testKey, "")
	require.NoError(t, err)
	return s
}

func begin(t *testing.T, s *Store, size, partSize int64) blob.Upload {
	u := blob.Upload{Name: blob.NewName(blob.UploadPrefix), Size: size, PartSize: partSize}
	_, err := s.Begin(t.Context(), u.Name)
	require.NoError(t, err)
	return u
}

// upload makes a blob of the given parts.
func upload(t *testing.T, s *Store, parts ...string) blob.Upload {
	u := begin(t, s, int64(len(strings.Join(parts, ""))), int64(len(parts[0])))
	for i, part := range parts {
		require.NoError(t, s.PutPart(u.Name, i+1, int64(len(part)), strings.NewReader(part)))
	}
	require.NoError(t, s.Complete(t.Context(), u))
	return u
}

func read(t *testing.T, s *Store, name string) (string, error) {
	body, err := s.Open(t.Context(), name, 0)
	if err != nil {
		return "", err
	}
	defer body.Close()
	content, err := io.ReadAll(body)
	return string(content), err
}

// files returns the content of every file in the store.
func files(t *testing.T, s *Store) (contents []string) {
	require.NoError(t, filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		contents = append(contents, string(content))
		return err
	}))
	return contents
}

func TestFilesAreEncryptedAndBoundToTheirPlace(t *testing.T) {
	s := openNew(t)
	u := upload(t, s, "secret-1", "secret-2")
	assert.NotContains(t, strings.Join(files(t, s), ""), "secret")

	otherKey, err := Open(s.dir, bytes.Repeat([]byte{8}, 32), "")
	require.NoError(t, err)
	_, err = read(t, otherKey, u.Name)
	require.Error(t, err)

	require.NoError(t, os.Rename(s.path(u.Name, "2"), s.path(u.Name, "1")))
	content, err := read(t, s, u.Name)
	require.Error(t, err)
	assert.Empty(t, content)
}

func TestALostPartIsAnErrorAndNoEnd(t *testing.T) {
	s := openNew(t)
	u := upload(t, s, "one", "two")
	require.NoError(t, os.Remove(s.path(u.Name, "2")))
	_, err := read(t, s, u.Name)
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestADownloadOutlivesDelete(t *testing.T) {
	s := openNew(t)
	u := upload(t, s, "one", "two", "3")
	first, err := s.Open(t.Context(), u.Name, 0)
	require.NoError(t, err)
	second, err := s.Open(t.Context(), u.Name, 0)
	require.NoError(t, err)

	require.NoError(t, s.Delete(t.Context(), u.Name))
	require.NoError(t, s.Reclaim(t.Context()))
	_, err = read(t, s, u.Name)
	require.ErrorIs(t, err, blob.ErrNotFound)

	for _, body := range []io.ReadCloser{first, second} {
		content, err := io.ReadAll(body)
		require.NoError(t, err)
		assert.Equal(t, "onetwo3", string(content))
		require.NoError(t, body.Close())
		require.NoError(t, body.Close())
	}
	assert.Empty(t, files(t, s))
}

func TestWhatACrashLeavesIsErased(t *testing.T) {
	crashed := openNew(t)
	downloading, uploading := upload(t, crashed, "one"), begin(t, crashed, 3, 3)
	_, err := crashed.Open(t.Context(), downloading.Name, 0)
	require.NoError(t, err)
	require.NoError(t, crashed.Delete(t.Context(), downloading.Name))
	require.NoError(t, os.WriteFile(crashed.path(uploading.Name, ".tmp-1"), []byte("on"), 0o600))

	restarted, err := Open(crashed.dir, testKey, "")
	require.NoError(t, err)
	require.NoError(t, restarted.Reclaim(t.Context()))
	require.NoError(t, restarted.Delete(t.Context(), uploading.Name))
	assert.Empty(t, files(t, restarted))
}

func TestAPartInFlightCannotChangeACompletedBlob(t *testing.T) {
	s := openNew(t)
	u := begin(t, s, 3, 3)
	require.NoError(t, s.PutPart(u.Name, 1, 3, strings.NewReader("old")))

	body, sender := io.Pipe()
	result := make(chan error)
	go func() { result <- s.PutPart(u.Name, 1, 3, body) }()
	_, err := sender.Write([]byte("new"))
	require.NoError(t, err)
	require.NoError(t, s.Complete(t.Context(), u))
	require.NoError(t, sender.Close())

	assert.ErrorIs(t, <-result, blob.ErrNotFound)
	content, err := read(t, s, u.Name)
	require.NoError(t, err)
	assert.Equal(t, "old", content)
	assert.Len(t, files(t, s), 2)
}

func TestNamesCannotLeaveTheirDirectory(t *testing.T) {
	s := openNew(t)
	for _, name := range []string{"", "pastes/", "pastes/..", "../x", "trash/pastes", "pastes/a/1"} {
		assert.Error(t, s.Delete(t.Context(), name), name)
		assert.Error(t, s.Put(t.Context(), name, strings.NewReader("x")), name)
	}
}

func BenchmarkStream(b *testing.B) {
	s, content := openNew(b), make([]byte, 64<<20)
	rand.Read(content)
	var name string
	b.Run("put", func(b *testing.B) {
		b.SetBytes(int64(len(content)))
		b.ReportAllocs()
		for b.Loop() {
			name = blob.NewName(blob.PutPrefix)
			require.NoError(b, s.Put(b.Context(), name, bytes.NewReader(content)))
		}
	})
	b.Run("read", func(b *testing.B) {
		b.SetBytes(int64(len(content)))
		b.ReportAllocs()
		for b.Loop() {
			body, err := s.Open(b.Context(), name, 0)
			require.NoError(b, err)
			_, err = io.Copy(io.Discard, body)
			require.NoError(b, err)
			require.NoError(b, body.Close())
		}
	})
}
