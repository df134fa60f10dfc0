package archive

import (
	"bytes"
	"errors"
	"io"

	"filippo.io/age"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/zstd"

	"snip/shared/format/apitypes"
)

// Writer writes an archive, which is whole only after Finish.
type Writer struct {
	lines  *jsontext.Encoder
	layers []io.Closer // innermost first
}

// NewWriter begins an archive. Without a recipient it is not encrypted.
func NewWriter(out io.Writer, header Header, to ...age.Recipient) (*Writer, error) {
	w := new(Writer)
	if len(to) > 0 {
		encrypted, err := age.Encrypt(out, to...)
		if err != nil {
			return nil, err
		}
		out, w.layers = encrypted, []io.Closer{encrypted}
	}
	compressed, err := zstd.NewWriter(out, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(windowBytes), zstd.WithEncoderConcurrency(1),
		zstd.WithAllLitEntropyCompression(true)) // takes back what base64 adds to bytes that do not compress
	if err != nil {
		return nil, err
	}
	w.lines, w.layers = jsontext.NewEncoder(compressed), append([]io.Closer{compressed}, w.layers...)
	return w, json.MarshalEncode(w.lines, header)
}

// Add writes an entry. A large one must be followed by AddBytes.
func (w *Writer) Add(entry apitypes.Entry) error {
	return json.MarshalEncode(w.lines, line{Entry: entry})
}

// AddBytes writes the bytes of the entry before. If r fails, the entry after must withdraw the paste.
func (w *Writer) AddBytes(r io.Reader) error {
	var chunk bytes.Buffer
	for {
		chunk.Reset()
		// Not io.ReadFull, whose error for a short last chunk is also that of a dropped connection.
		if n, err := chunk.ReadFrom(io.LimitReader(r, chunkBytes)); err != nil || n == 0 {
			return err
		}
		if err := json.MarshalEncode(w.lines, line{Bytes: chunk.Bytes()}); err != nil {
			return err
		}
	}
}

// Finish marks the archive as whole. It does not close the file.
func (w *Writer) Finish() error {
	err := json.MarshalEncode(w.lines, line{End: true})
	for _, layer := range w.layers {
		err = errors.Join(err, layer.Close())
	}
	return err
}
