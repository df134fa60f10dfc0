// Package disk is a blob.Store in a directory. A blob is a directory of encrypted
// parts, numbered from 1, and a marker whose name is the blob's state:
//
//	open    parts may still arrive
//	whole   the blob exists; the marker holds its sizes
//
// With neither it is deleted. One process may change a Store, while others read it.
package disk

import (
	"context"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"snip/shared/storage/blob"
	"snip/shared/storage/diskspace"
)

const (
	openMarker     = "open"
	completeMarker = "whole"
	// trashDir has an empty file for each deleted blob that is still being read.
	trashDir = "trash/"
)

var prefixes = []string{blob.PutPrefix, blob.UploadPrefix}

// Store is a blob.Store in a directory. Package signedurl serves the URLs that it signs.
type Store struct {
	dir, baseURL    string
	fileKey, urlKey []byte
	stripes         [64]stripe
	tempsRemoved    atomic.Bool
}

var _ blob.Store = (*Store)(nil)

// Open opens the directory, creating it if need be. key is the secret that encrypts
// files and signs URLs, and baseURL is the origin of those URLs.
func Open(dir string, key []byte, baseURL string) (*Store, error) {
	fileKey, err := hkdf.Expand(sha256.New, key, "snip blobs files", sha256.Size)
	if err != nil {
		return nil, err
	}
	urlKey, err := hkdf.Expand(sha256.New, key, "snip blobs urls", sha256.Size)
	if err != nil {
		return nil, err
	}
	s := &Store{dir: dir, baseURL: strings.TrimSuffix(baseURL, "/"), fileKey: fileKey, urlKey: urlKey}
	for _, prefix := range prefixes {
		if err := errors.Join(diskspace.MakeDir(s.path(prefix)), diskspace.MakeDir(s.path(trashDir+prefix))); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Store) path(elements ...string) string {
	return filepath.Join(s.dir, filepath.Join(elements...))
}

// requireMarker returns blob.ErrNotFound unless the blob has the marker.
func (s *Store) requireMarker(name, marker string) error {
	_, err := os.Stat(s.path(name, marker))
	return notFound(err)
}

func notFound(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return blob.ErrNotFound
	}
	return err
}

// Delete implements blob.Store. Readers that are already open can finish, and the last of them erases the files.
func (s *Store) Delete(_ context.Context, name string) error {
	var beingRead bool
	err := s.withLock(name, func(st *stripe) error {
		if beingRead = st.reading[name] != nil; beingRead {
			if err := s.markInTrash(name); err != nil {
				return err
			}
			st.reading[name].deleted = true
		}
		return errors.Join(os.RemoveAll(s.path(name, openMarker)), os.RemoveAll(s.path(name, completeMarker)))
	})
	if err != nil || beingRead {
		return err
	}
	return s.erase(name)
}

func (s *Store) markInTrash(name string) error {
	marker := s.path(trashDir, name)
	if err := os.WriteFile(marker, nil, 0o600); err != nil {
		return err
	}
	return diskspace.SyncDir(filepath.Dir(marker))
}

// erase removes the files of a deleted blob for good, and only then the marker that would find them again.
func (s *Store) erase(name string) error {
	if err := os.RemoveAll(s.path(name)); err != nil {
		return fmt.Errorf("erasing a blob: %w", err)
	}
	if err := diskspace.SyncDir(filepath.Dir(s.path(name))); err != nil {
		return err
	}
	return os.RemoveAll(s.path(trashDir, name))
}

// Reclaim erases what was left when the process last stopped: deleted blobs
// that were still being read, and parts that were still arriving.
func (s *Store) Reclaim(ctx context.Context) error {
	var failures []error
	if !s.tempsRemoved.Load() {
		err := s.removeHalfWrittenParts(ctx)
		s.tempsRemoved.Store(err == nil)
		failures = append(failures, err)
	}
	for _, prefix := range prefixes {
		markers, err := os.ReadDir(s.path(trashDir, prefix))
		failures = append(failures, err)
		for _, marker := range markers {
			failures = append(failures, s.Delete(ctx, prefix+marker.Name()))
		}
	}
	return errors.Join(failures...)
}

// removeHalfWrittenParts looks only at uploads. A Put that was cut short is never resumed, and is deleted whole.
func (s *Store) removeHalfWrittenParts(ctx context.Context) error {
	uploads, err := os.ReadDir(s.path(blob.UploadPrefix))
	for _, upload := range uploads {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if upload.IsDir() {
			err = errors.Join(err, diskspace.RemoveStaleTemps(s.path(blob.UploadPrefix, upload.Name())))
		}
	}
	return err
}
