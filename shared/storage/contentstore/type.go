package contentstore

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"

	"snip/shared/domain/item"
)

// OpaqueType is the type of bytes that say nothing of themselves, such as encrypted ones.
const OpaqueType = "application/octet-stream"

const textType = "text/plain; charset=utf-8"

// DetectType names the type of a paste from all of its bytes, or from their head.
// Every kind of UTF-8 text is plain text here, since that is how it is served.
func DetectType(data []byte, whole bool) string {
	text := data
	if !whole { // the head may end inside a character
		for cut := 1; cut < utf8.UTFMax && !utf8.Valid(text); cut++ {
			text = data[:max(len(data)-cut, 0)]
		}
	}
	if utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 && !bytes.HasPrefix(text, []byte("%PDF-")) && !growsInJSON(text) {
		return textType
	}
	// The library reads only the start, which may look like UTF-8 when the rest is not.
	return strings.TrimSuffix(mimetype.Detect(data).String(), "; charset=utf-8")
}

// growsInJSON reports whether text has so many control characters, of six
// bytes each when escaped, that a response with it could be over Lambda's limit.
func growsInJSON(text []byte) bool {
	const most = item.MaxInMemoryBytes / 4
	if len(text) <= most || len(text) > item.MaxInMemoryBytes {
		return false
	}
	controls := 0
	for _, c := range text {
		if c < ' ' && c != '\n' && c != '\r' && c != '\t' {
			controls++
		}
	}
	return controls > most
}
