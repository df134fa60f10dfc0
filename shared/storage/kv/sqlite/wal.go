package sqlite

import "github.com/ncruces/go-sqlite3/vfs"

// maxPendingBytes bounds the memory that coalescing takes.
const maxPendingBytes = 1 << 20

// walFile is the write-ahead log. SQLite writes each page of a commit, and then the header that goes
// before it, with a system call each, which together cost more than the sync. walFile coalesces them into one.
type walFile struct {
	vfs.File
	coalescing bool
	pending    extent
	last       extent // kept apart, in case the next write belongs before it
}

// extent is bytes on their way to a place in a file.
type extent struct {
	bytes []byte
	at    int64
}

func (e extent) end() int64 { return e.at + int64(len(e.bytes)) }

// coalesce runs a commit. SQLite syncs one before it lets anyone see it, so what is still unwritten
// afterwards is from a failure, and is dropped: its place in the log may by then be another writer's.
func (f *walFile) coalesce(commit func() error) error {
	f.coalescing = true
	defer func() { f.coalescing, f.pending.bytes, f.last.bytes = false, f.pending.bytes[:0], f.last.bytes[:0] }()
	return commit()
}

func (f *walFile) WriteAt(p []byte, at int64) (int, error) {
	if !f.coalescing {
		return f.File.WriteAt(p, at)
	}
	next := extent{p, at}
	if len(f.last.bytes) > 0 && next.end() == f.last.at {
		return len(p), f.appendPending(next)
	}
	err := f.appendPending(f.last)
	f.last = extent{append(f.last.bytes[:0], p...), at}
	return len(p), err
}

func (f *walFile) appendPending(next extent) (err error) {
	if next.at != f.pending.end() || len(f.pending.bytes) >= maxPendingBytes {
		err = f.writePending()
		f.pending.at = next.at
	}
	f.pending.bytes = append(f.pending.bytes, next.bytes...)
	return err
}

func (f *walFile) writePending() (err error) {
	if len(f.pending.bytes) > 0 {
		_, err = f.File.WriteAt(f.pending.bytes, f.pending.at)
		f.pending.bytes = f.pending.bytes[:0]
	}
	return err
}

// flush writes everything, as every other use of the file must first.
func (f *walFile) flush() error {
	if err := f.appendPending(f.last); err != nil {
		return err
	}
	f.last.bytes = f.last.bytes[:0]
	return f.writePending()
}

func (f *walFile) Sync(flags vfs.SyncFlag) error {
	if err := f.flush(); err != nil {
		return err
	}
	return f.File.Sync(flags)
}

func (f *walFile) ReadAt(p []byte, at int64) (int, error) {
	if err := f.flush(); err != nil {
		return 0, err
	}
	return f.File.ReadAt(p, at)
}

func (f *walFile) Size() (int64, error) {
	if err := f.flush(); err != nil {
		return 0, err
	}
	return f.File.Size()
}

func (f *walFile) Truncate(size int64) error {
	if err := f.flush(); err != nil {
		return err
	}
	return f.File.Truncate(size)
}
