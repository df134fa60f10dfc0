package blob

import (
	"context"
	"errors"
	"io"
)

// NewReader returns a seekable view of a blob of known size. It opens the blob
// on the first read after each seek, so that serving a range reads only that range.
func NewReader(ctx context.Context, s Store, name string, size int64) io.ReadSeekCloser {
	r := &reader{open: func(offset int64) (io.ReadCloser, error) { return s.Open(ctx, name, offset) }}
	return struct {
		io.ReadSeeker
		io.Closer
	}{io.NewSectionReader(r, 0, size), r}
}

type reader struct {
	open func(offset int64) (io.ReadCloser, error)
	body io.ReadCloser // nil until the first read
	next int64         // the offset that body is at
}

// ReadAt reads a range that lies within the blob.
func (r *reader) ReadAt(p []byte, offset int64) (n int, err error) {
	if r.body == nil || offset != r.next {
		if err := r.Close(); err != nil {
			return 0, err
		}
		if r.body, err = r.open(offset); err != nil {
			return 0, err
		}
	}
	n, err = io.ReadFull(r.body, p)
	if r.next = offset + int64(n); errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (r *reader) Close() error {
	body := r.body
	if body == nil {
		return nil
	}
	r.body = nil
	return body.Close()
}
