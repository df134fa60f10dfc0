// Package sqlite is a kv.Store in one table of one SQLite file. It goes behind package encrypted.
package sqlite

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"snip/shared/domain/fault"
	"snip/shared/storage/kv"
)

// Store is a kv.Store in a file. Several processes may have the file open at once.
type Store struct {
	writer  *writer
	readers *readers
	closing sync.Once
}

var _ kv.Store = (*Store)(nil)

// Open opens the file at path, creating it if need be. A new file keeps the
// fingerprint of the encryption key, and any other gives ErrWrongKey unless it has the same one.
func Open(path string, fingerprint []byte) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	s := new(Store)
	if err := cmp.Or(createPrivate(path), createPrivate(path+"-shm")); err != nil { // the log takes the mode of the first
		return nil, err
	}
	if err = s.openShared(path, fingerprint); fault.Is(err, fault.DiskFull) {
		err = s.openExclusive(path, fingerprint)
	}
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	return s, nil
}

func (s *Store) openShared(path string, fingerprint []byte) (err error) {
	if s.writer, err = openWriter(path, fingerprint); err != nil {
		return err
	}
	if s.readers, err = openReaders(path); err != nil {
		return errors.Join(err, s.writer.close())
	}
	return nil
}

// openExclusive needs no room on the disk. Connections share the log's index
// through a file, but one that has the records to itself keeps it in memory.
func (s *Store) openExclusive(path string, fingerprint []byte) (err error) {
	if s.writer, err = openWriter(path, fingerprint, "locking_mode=EXCLUSIVE"); err != nil {
		return err
	}
	s.readers = readersOnWriter(s.writer)
	slog.Warn("the disk is full; until a restart with space free, reads wait for writes, and no other process can open the records")
	return nil
}

// Close waits for the calls that are under way, and closes the file.
func (s *Store) Close() (err error) {
	s.closing.Do(func() { err = errors.Join(s.readers.close(), s.writer.close()) })
	return err
}

// createPrivate makes an empty file, unless there is one, that only its owner can read. SQLite would let anyone.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}
