package sqlite

import "github.com/ncruces/go-sqlite3/vfs"

// maxJoinedBytes bounds the memory that joining takes.
const maxJoinedBytes = 1 << 20

// logFile is the write-ahead log. SQLite writes each page of a commit, and then the header that goes
// before it, with a system call each, which together cost more than the sync. logFile joins them into one.
type logFile struct {
	vfs.File
	joining bool
	joined  extent
	last    extent // kept apart, in case the next write belongs before it
}

// extent is bytes on their way to a place in a file.
type extent struct {
	bytes []byte
	at    int64
}

func (e extent) end() int64 { return e.at + int64(len(e.bytes)) }

// whileJoining runs a commit. SQLite syncs one before it lets anyone see it, so what is still unwritten
// afterwards is from a failure, and is dropped: its place in the log may by then be another writer's.
func (f *logFile) whileJoining(commit func() error) error {
	f.joining = true
	defer func() { f.joining, f.joined.bytes, f.last.bytes = false, f.joined.bytes[:0], f.last.bytes[:0] }()
	return commit()
}

func (f *logFile) WriteAt(p []byte, at int64) (int, error) {
	if !f.joining {
		return f.File.WriteAt(p, at)
	}
	next := extent{p, at}
	if len(f.last.bytes) > 0 && next.end() == f.last.at {
		return len(p), f.join(next)
	}
	err := f.join(f.last)
	f.last = extent{append(f.last.bytes[:0], p...), at}
	return len(p), err
}

func (f *logFile) join(next extent) (err error) {
	if next.at != f.joined.end() || len(f.joined.bytes) >= maxJoinedBytes {
		err = f.writeJoined()
		f.joined.at = next.at
	}
	f.joined.bytes = append(f.joined.bytes, next.bytes...)
	return err
}

func (f *logFile) writeJoined() (err error) {
	if len(f.joined.bytes) > 0 {
		_, err = f.File.WriteAt(f.joined.bytes, f.joined.at)
		f.joined.bytes = f.joined.bytes[:0]
	}
	return err
}

// flush writes everything, as every other use of the file must first.
func (f *logFile) flush() error {
	if err := f.join(f.last); err != nil {
		return err
	}
	f.last.bytes = f.last.bytes[:0]
	return f.writeJoined()
}

func (f *logFile) Sync(flags vfs.SyncFlag) error {
	if err := f.flush(); err != nil {
		return err
	}
	return f.File.Sync(flags)
}

func (f *logFile) ReadAt(p []byte, at int64) (int, error) {
	if err := f.flush(); err != nil {
		return 0, err
	}
	return f.File.ReadAt(p, at)
}

func (f *logFile) Size() (int64, error) {
	if err := f.flush(); err != nil {
		return 0, err
	}
	return f.File.Size()
}

func (f *logFile) Truncate(size int64) error {
	if err := f.flush(); err != nil {
		return err
	}
	return f.File.Truncate(size)
}
