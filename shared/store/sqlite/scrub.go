package sqlite

import (
	"encoding/binary"

	"github.com/ncruces/go-sqlite3/vfs"
)

// The layout of a page is in https://sqlite.org/fileformat2.html#b_tree_pages.
const (
	tableLeaf = 13 // the first byte of a page of rows
	// Overflow and free-list pages begin with a page's number. Its first byte
	// stays below tableLeaf because the file is held to this size: 1.6 TiB.
	maxPages = tableLeaf<<24 - 1
)

// databaseFile is what SQLite needs of its main file in order to share it between connections.
// It takes no hint of the file's size, since space that is allocated ahead makes the next sync slower.
type databaseFile interface {
	vfs.FileSharedMemory
	vfs.FileLockState
	vfs.FileHasMoved
}

// scrubbedFile clears the unused middle of each page of rows on its way to the disk. When SQLite moves
// rows between pages it can leave copies there, which secure_delete misses when the rows are deleted.
type scrubbedFile struct{ databaseFile }

func (f scrubbedFile) WriteAt(page []byte, at int64) (int, error) {
	if page[0] == tableLeaf {
		pointersEnd, rowsStart := 8+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
		if pointersEnd <= rowsStart && rowsStart <= len(page) { // or else it is damaged, which is for its readers to report
			clear(page[pointersEnd:rowsStart])
		}
	}
	return f.databaseFile.WriteAt(page, at)
}
