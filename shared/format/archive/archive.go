// Package archive is the file that holds everything on a server: lines of JSON,
// compressed with Zstandard and usually encrypted with age. docs/backup.md describes it.
package archive

import (
	"bytes"
	"time"

	"snip/shared/format/apitypes"
)

const (
	chunkBytes = 768 << 10
	// maxLineBytes is what one request can restore.
	maxLineBytes = 3 << 20
	windowBytes  = 4 << 20
)

var (
	ageMagic  = []byte("age-encryption.org/")
	zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}
)

// MagicBytes is how much of a file Recognise needs.
const MagicBytes = 32

// Recognise reports whether a file that begins with head is meant as an archive.
func Recognise(head []byte) bool {
	return bytes.HasPrefix(head, ageMagic) || bytes.HasPrefix(head, zstdMagic)
}

// Header is an archive's first line.
type Header struct {
	Version int       `json:"snip_archive"`
	Server  string    `json:"server"`
	Created time.Time `json:"created_at"`
}

// line is any later line.
type line struct {
	apitypes.Entry
	Bytes []byte `json:"bytes,omitempty"` // the next part of a large revision
	End   bool   `json:"end,omitzero"`
}
