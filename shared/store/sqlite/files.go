package sqlite

import (
	"github.com/ncruces/go-sqlite3/util/vfsutil"
	"github.com/ncruces/go-sqlite3/vfs"
)

// filesName is how a connection asks for files.
const filesName = "snip"

func init() { vfs.Register(filesName, files{vfs.Find("")}) }

// files opens the operating system's files for SQLite, and changes how two of them are written.
type files struct{ vfs.VFS }

func (f files) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	file, opened, err := vfsutil.WrapOpenFilename(f.VFS, name, flags)
	switch {
	case err != nil:
	case flags&vfs.OPEN_WAL != 0:
		file = &logFile{File: file}
	case flags&vfs.OPEN_MAIN_DB != 0:
		file = scrubbedFile{file.(databaseFile)}
	}
	return file, opened, err
}
