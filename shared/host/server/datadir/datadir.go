// Package datadir lays out the binary's data directory, and opens the stores in it.
package datadir

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"snip/shared/storage/blob"
	"snip/shared/storage/blob/disk"
	"snip/shared/storage/diskspace"
	"snip/shared/storage/kv"
	"snip/shared/storage/kv/encrypted"
	"snip/shared/storage/kv/sqlite"
)

// What a data directory holds.
const (
	RecordsFile    = "records.db"
	BlobsDir       = "blobs"
	DefaultKeyFile = "encryption.key"
	lockFile       = "server.lock"
)

// Config says where the data is.
type Config struct {
	Dir     string
	KeyFile string // empty for DefaultKeyFile inside Dir
	BaseURL string // the origin of the URLs that Blobs signs
}

// Dir is an open data directory.
type Dir struct {
	Records kv.Store
	Blobs   *disk.Store

	path     string
	db       *sqlite.Store // behind Records
	lock     *flock.Flock
	hadSpace atomic.Int64 // when CheckSpace last found enough, in Unix nanoseconds
}

// Open opens the data directory. The first time, it creates it and its key.
func Open(config Config) (*Dir, error) {
	if err := diskspace.MakeDir(config.Dir); err != nil {
		return nil, fmt.Errorf("making the data directory: %w", err)
	}
	recordsFile, blobsDir := filepath.Join(config.Dir, RecordsFile), filepath.Join(config.Dir, BlobsDir)
	if err := checkRecords(recordsFile, blobsDir); err != nil {
		return nil, err
	}
	keyFile := findKey(config)
	secret, err := loadKey(keyFile, recordsFile)
	if err != nil {
		return nil, err
	}
	key, err := encrypted.NewKey(secret)
	if err != nil {
		return nil, err
	}
	db, err := sqlite.Open(recordsFile, key.Fingerprint)
	if errors.Is(err, sqlite.ErrWrongKey) {
		return nil, fmt.Errorf("%w; put the right key in %s", err, keyFile)
	} else if err != nil {
		return nil, err
	}
	blobs, err := disk.Open(blobsDir, secret, config.BaseURL)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	lock := flock.New(filepath.Join(config.Dir, lockFile))
	return &Dir{Records: encrypted.New(db, key), Blobs: blobs, path: config.Dir, db: db, lock: lock}, nil
}

// checkRecords rejects a directory that has lost its records. As a new server it would give their names to anyone.
// The directories of blobs are made after the records, so a first start that was cut short is not mistaken for that.
func checkRecords(recordsFile, blobsDir string) error {
	if isMissing(filepath.Join(blobsDir, blob.PutPrefix)) {
		return nil
	}
	blank, err := sqlite.IsBlank(recordsFile)
	if blank {
		return fmt.Errorf("%s is missing or empty, though %s shows that a server has run here; restore the file, or move the directory away to start afresh", recordsFile, blobsDir)
	}
	return err
}

// Lock makes this process the directory's one server until Close, or until it dies.
// A second would go on serving from its cache what the first had deleted.
func (d *Dir) Lock() error {
	locked, err := d.lock.TryLock()
	if err == nil && !locked {
		return fmt.Errorf("another snip serve is using %s; stop it, or choose another directory", d.path)
	}
	return err
}

// CheckSpace returns a fault.DiskFull when nothing new should be stored. It is cheap enough for every request.
func (d *Dir) CheckSpace() error {
	const trustFor = 50 * time.Millisecond // far less than records need to use up the headroom
	now := time.Now().UnixNano()
	if since := now - d.hadSpace.Load(); since >= 0 && since < int64(trustFor) {
		return nil
	}
	err := diskspace.Require(d.path, 0)
	if err == nil {
		d.hadSpace.Store(now)
	}
	return err
}

// Reclaim takes what has been deleted or has expired off the disk. The server calls it after each sweep.
func (d *Dir) Reclaim(ctx context.Context, now time.Time) error {
	return errors.Join(d.Blobs.Reclaim(ctx), d.db.Reclaim(ctx, now))
}

// Close waits for the writes that are under way.
func (d *Dir) Close() error { return errors.Join(d.db.Close(), d.lock.Close()) }
