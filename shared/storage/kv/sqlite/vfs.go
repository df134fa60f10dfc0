package sqlite

import (
	"errors"

	"github.com/ncruces/go-sqlite3/util/vfsutil"
	"github.com/ncruces/go-sqlite3/vfs"
)

// vfsName is how a connection asks for files.
const vfsName = "snip"

func init() { vfs.Register(vfsName, customVFS{vfs.Find("")}) }

// customVFS opens the operating system's files for SQLite, and changes how two of them are written.
type customVFS struct{ vfs.VFS }

func (f customVFS) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	file, opened, err := vfsutil.WrapOpenFilename(f.VFS, name, flags)
	switch {
	case err != nil:
	case flags&vfs.OPEN_WAL != 0:
		file = &walFile{File: file}
	case flags&vfs.OPEN_MAIN_DB != 0:
		shared, ok := file.(sharedFile)
		if !ok {
			return nil, opened, errors.Join(errors.New("sqlite: this system cannot share a file between connections"), file.Close())
		}
		file = mainFile{shared}
	}
	return file, opened, err
}

// sharedFile is what SQLite needs of a file in order to share it between connections.
type sharedFile interface {
	vfs.FileSharedMemory
	vfs.FileLockState
	vfs.FileHasMoved
}

// mainFile is the file that the log is copied into, a page at a time.
type mainFile struct{ sharedFile }

func (f mainFile) WriteAt(page []byte, at int64) (int, error) {
	scrub(page)
	return f.sharedFile.WriteAt(page, at)
}

var zeros [32 << 10]byte

// SizeHint grows the file ahead of its pages. Linux caches and syncs a file in
// pieces as large as the writes that made them, so larger writes make both cheaper.
func (f mainFile) SizeHint(size int64) error {
	const piece = int64(len(zeros))
	end, err := f.Size()
	for written := 0; end < size && err == nil; end += int64(written) {
		written, err = f.sharedFile.WriteAt(zeros[:min(piece-end%piece, size-end)], end)
	}
	return err
}
