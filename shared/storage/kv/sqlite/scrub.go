package sqlite

import "encoding/binary"

// The layout of a page is in https://sqlite.org/fileformat2.html#b_tree_pages.
const (
	tableLeaf = 13 // the first byte of a page of rows
	// Overflow and free-list pages begin with a page's number. Its first byte
	// stays below tableLeaf because the file is held to this size: 832 GiB.
	maxPages = tableLeaf<<24 - 1
)

// scrub clears the unused middle of a page of rows. When SQLite moves rows between
// pages it can leave copies there, which secure_delete misses when the rows are deleted.
func scrub(page []byte) {
	if page[0] != tableLeaf {
		return
	}
	pointersEnd, rowsStart := 8+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if pointersEnd <= rowsStart && rowsStart <= len(page) { // or else it is damaged, which is for its readers to report
		clear(page[pointersEnd:rowsStart])
	}
}
