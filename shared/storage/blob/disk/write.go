package disk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"filippo.io/age"

	"snip/shared/storage/blob"
	"snip/shared/storage/diskspace"
)

const (
	// A stream of unknown length looks at the free space this often.
	measureEvery = 8 << 20
	sizesFormat  = "size %d, in parts of %d\n"
)

// Put implements blob.Store. The blob is an upload of one part.
func (s *Store) Put(ctx context.Context, name string, r io.Reader) error {
	if err := s.create(name); err != nil {
		return err
	}
	size, err := s.writePart(name, 1, r)
	if err == nil {
		err = s.withLock(name, func(*stripe) error { return s.finish(name, size, size) })
	}
	if err == nil {
		err = s.syncDirs(name)
	}
	if err != nil {
		return errors.Join(err, s.Delete(ctx, name))
	}
	return nil
}

// Begin implements blob.Store. A name is used once, so it serves as the id.
func (s *Store) Begin(_ context.Context, name string) (string, error) {
	if err := s.create(name); err != nil {
		return "", err
	}
	return name, s.syncDirs(name)
}

// PutPart stores r, which has the given length, as one part of an upload.
func (s *Store) PutPart(name string, number int, length int64, r io.Reader) error {
	if err := diskspace.Require(s.dir, length); err != nil {
		return err
	}
	if _, err := s.writePart(name, number, r); err != nil {
		return err
	}
	return s.syncDirs(name)
}

// Parts implements blob.Store.
func (s *Store) Parts(_ context.Context, u blob.Upload) (numbers []int, err error) {
	err = s.withLock(u.Name, func(*stripe) error {
		numbers, err = s.listParts(u.Name)
		return err
	})
	return numbers, err
}

// Complete implements blob.Store. The parts stay where they are.
func (s *Store) Complete(_ context.Context, u blob.Upload) error {
	err := s.withLock(u.Name, func(*stripe) error {
		numbers, err := s.listParts(u.Name)
		switch {
		case errors.Is(err, blob.ErrNotFound):
			return s.requireMarker(u.Name, completeMarker)
		case err != nil:
			return err
		case len(numbers) < u.PartCount():
			return blob.ErrIncomplete
		}
		return s.finish(u.Name, u.Size, u.PartSize)
	})
	if err != nil {
		return err
	}
	return s.syncDirs(u.Name)
}

func (s *Store) create(name string) error {
	return s.withLock(name, func(*stripe) error {
		if err := diskspace.Require(s.dir, 0); err != nil {
			return err
		}
		if err := os.Mkdir(s.path(name), 0o700); err != nil {
			return err
		}
		return os.WriteFile(s.path(name, openMarker), nil, 0o600)
	})
}

// syncDirs makes the blob's directory, and the names in it, durable.
func (s *Store) syncDirs(name string) error {
	dir := s.path(name)
	return diskspace.Classify(notFound(errors.Join(diskspace.SyncDir(dir), diskspace.SyncDir(filepath.Dir(dir)))))
}

// listParts lists the parts of an open upload.
func (s *Store) listParts(name string) ([]int, error) {
	if err := s.requireMarker(name, openMarker); err != nil {
		return nil, err
	}
	files, err := os.ReadDir(s.path(name))
	var numbers []int
	for _, file := range files {
		if number, err := strconv.Atoi(file.Name()); err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

// finish makes an open upload whole. Its caller holds the lock.
func (s *Store) finish(name string, size, partSize int64) error {
	marker, err := os.OpenFile(s.path(name, openMarker), os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return notFound(err)
	}
	_, err = fmt.Fprintf(marker, sizesFormat, size, partSize)
	if err := diskspace.Finish(marker, err); err != nil {
		return err
	}
	return os.Rename(marker.Name(), s.path(name, completeMarker))
}

// writePart stores r as one part of an open upload, and returns its length. The part
// gets its name only once it is whole and synced, and only if the upload is still open.
func (s *Store) writePart(name string, number int, r io.Reader) (size int64, err error) {
	var temp *os.File
	if err := s.withLock(name, func(*stripe) (err error) {
		if err = s.requireMarker(name, openMarker); err == nil {
			temp, err = diskspace.CreateTemp(s.path(name))
		}
		return err
	}); err != nil {
		return 0, err
	}
	size, err = s.encrypt(temp, s.partKey(name, number), r)
	if err = diskspace.Finish(temp, err); err == nil {
		err = s.withLock(name, func(*stripe) error {
			if err := s.requireMarker(name, openMarker); err != nil {
				return err
			}
			return os.Rename(temp.Name(), s.path(name, strconv.Itoa(number)))
		})
	}
	if err != nil {
		return 0, errors.Join(err, os.RemoveAll(temp.Name()))
	}
	return size, nil
}

func (s *Store) encrypt(file io.Writer, key partKey, r io.Reader) (size int64, err error) {
	encrypted, err := age.Encrypt(file, key)
	if err != nil {
		return 0, err
	}
	for buffer := make([]byte, chunkSize); ; {
		if err := diskspace.Require(s.dir, 0); err != nil {
			return 0, err
		}
		n, err := io.CopyBuffer(encrypted, io.LimitReader(r, measureEvery), buffer)
		if size += n; err != nil {
			return 0, fmt.Errorf("storing a blob: %w", err)
		}
		if n < measureEvery {
			return size, encrypted.Close()
		}
	}
}
