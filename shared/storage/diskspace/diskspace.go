// Package diskspace is what the SQLite and disk stores need of a file system: durable files, and its free space.
package diskspace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"snip/shared/domain/fault"
)

// Headroom is the space that new data leaves free. Deleting needs some, since it goes through the records' log.
const Headroom = 128 << 20

// Full returns the fault for a disk with no room. The cause may be nil.
func Full(cause error) error {
	return &fault.Error{Kind: fault.DiskFull, Message: "the server's disk is nearly full; try again once space has been freed", Cause: cause}
}

// Classify returns err as a fault.DiskFull if it says that the disk is full, and unchanged otherwise.
func Classify(err error) error {
	if slices.ContainsFunc(fullErrors, func(full error) bool { return errors.Is(err, full) }) {
		return Full(err)
	}
	return err
}

// Require returns a fault.DiskFull unless the volume that holds dir has room for this many bytes, and Headroom.
func Require(dir string, bytes int64) error {
	available, err := free(dir)
	if err != nil {
		return fmt.Errorf("measuring free disk space: %w", err)
	}
	if available < Headroom+uint64(bytes) {
		return Full(nil)
	}
	return nil
}

// MakeDir durably creates a directory that only its owner can enter, and any parents that it lacks.
func MakeDir(dir string) error {
	dir = filepath.Clean(dir)
	_, err := os.Stat(dir)
	parent := filepath.Dir(dir)
	if !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := MakeDir(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return SyncDir(parent)
}

const tempPrefix = ".tmp-"

// ownTempPrefix tells this process's temporary files from those that an earlier one left.
var ownTempPrefix = tempPrefix + rand.Text()[:8] + "-"

// CreateTemp makes a file in dir that only its owner can read, to be named once it is finished.
func CreateTemp(dir string) (*os.File, error) { return os.CreateTemp(dir, ownTempPrefix) }

// RemoveStaleTemps removes the files that CreateTemp made in dir for other processes, which must have ended.
func RemoveStaleTemps(dir string) error {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range files {
		if name := file.Name(); strings.HasPrefix(name, tempPrefix) && !strings.HasPrefix(name, ownTempPrefix) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
		}
	}
	return err
}

// Finish syncs and closes a file, given the outcome of writing it.
func Finish(file *os.File, err error) error {
	if err == nil {
		err = file.Sync()
	}
	return Classify(errors.Join(err, file.Close()))
}
