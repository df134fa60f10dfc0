package datadir_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/host/server/datadir"
	"snip/shared/storage/blob"
	"snip/shared/storage/kv"
)

func open(t *testing.T, config datadir.Config) *datadir.Dir {
	dir, err := datadir.Open(config)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, dir.Close()) })
	return dir
}

func TestDataIsPrivateAndOpensAgain(t *testing.T) {
	config := datadir.Config{Dir: filepath.Join(t.TempDir(), "new", "data")}
	first, name := open(t, config), blob.NewName(blob.PutPrefix)
	write := kv.Put(kv.Key{Partition: "item"}, []byte("record"))
	require.NoError(t, first.Records.Commit(t.Context(), write))
	require.NoError(t, first.Blobs.Put(t.Context(), name, strings.NewReader("blob")))

	require.NoError(t, filepath.Walk(config.Dir, func(path string, info fs.FileInfo, err error) error {
		assert.Zero(t, info.Mode().Perm()&0o077, path)
		return err
	}))
	require.NoError(t, first.Close())

	second := open(t, config)
	records, err := second.Records.Get(t.Context(), kv.Strong, write.Key)
	require.NoError(t, err)
	assert.Equal(t, write.Record, records[0])
	body, err := second.Blobs.Open(t.Context(), name, 0)
	require.NoError(t, err)
	defer body.Close()
	content, err := io.ReadAll(body)
	require.NoError(t, err)
	assert.Equal(t, "blob", string(content))
}

func TestOnlyTheRightKeyOpensData(t *testing.T) {
	config := datadir.Config{Dir: t.TempDir(), KeyFile: filepath.Join(t.TempDir(), "secrets", "snip.key")}
	require.NoError(t, open(t, config).Close())
	right, err := os.ReadFile(config.KeyFile)
	require.NoError(t, err)

	_, err = datadir.Open(datadir.Config{Dir: config.Dir})
	require.ErrorContains(t, err, "is missing")
	assert.NoFileExists(t, filepath.Join(config.Dir, datadir.DefaultKeyFile))

	for key, want := range map[string]string{
		"":                       "64 hexadecimal digits",
		"a password":             "64 hexadecimal digits",
		strings.Repeat("ab", 32): "not the one that this data was written with",
	} {
		require.NoError(t, os.WriteFile(config.KeyFile, []byte(key), 0o600))
		_, err = datadir.Open(config)
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, config.KeyFile)
	}

	require.NoError(t, os.WriteFile(config.KeyFile, right, 0o600))
	open(t, config)
}

func TestADirectoryThatHasLostItsRecordsIsNotTakenForNew(t *testing.T) {
	for name, lose := range map[string]func(records, key string) error{
		"empty":           func(records, _ string) error { return os.Truncate(records, 0) },
		"one page":        func(records, _ string) error { return os.Truncate(records, 4096) },
		"missing":         func(records, _ string) error { return os.Remove(records) },
		"and the key too": func(records, key string) error { return errors.Join(os.Remove(records), os.Remove(key)) },
	} {
		t.Run(name, func(t *testing.T) {
			config := datadir.Config{Dir: t.TempDir()}
			require.NoError(t, open(t, config).Close())
			require.NoError(t, lose(filepath.Join(config.Dir, datadir.RecordsFile), filepath.Join(config.Dir, datadir.DefaultKeyFile)))
			before := sizesIn(t, config.Dir)

			_, err := datadir.Open(config)
			assert.ErrorContains(t, err, "records.db is missing or empty")
			assert.Equal(t, before, sizesIn(t, config.Dir))
		})
	}
}

func sizesIn(t *testing.T, dir string) map[string]int64 {
	sizes := map[string]int64{}
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			sizes[path] = info.Size()
		}
		return err
	}))
	return sizes
}

func TestAFirstStartThatWasCutShortIsFinished(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, datadir.DefaultKeyFile), []byte(strings.Repeat("ab", 32)), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, datadir.RecordsFile), nil, 0o600))
	require.NoError(t, os.Mkdir(filepath.Join(dir, datadir.BlobsDir), 0o700)) // as for a mount
	open(t, datadir.Config{Dir: dir})
}

func TestAKeyBesideTheDataIsUsedUntilItIsMoved(t *testing.T) {
	config := datadir.Config{Dir: t.TempDir()}
	require.NoError(t, open(t, config).Close())

	config.KeyFile = filepath.Join(t.TempDir(), "encryption.key")
	require.NoError(t, open(t, config).Close())
	assert.NoFileExists(t, config.KeyFile)

	require.NoError(t, os.Rename(filepath.Join(config.Dir, datadir.DefaultKeyFile), config.KeyFile))
	open(t, config)
}
