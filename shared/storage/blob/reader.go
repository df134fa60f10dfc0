package blob

import (
	"context"
	"errors"
	"io"
)

// NewReader returns a seekable view of a blob of known size. It opens the blob
// on the first read after each seek, so that serving a range reads only that range.
func NewReader(ctx context.Context, s Store, name string, size int64) io.ReadSeekCloser {
	return &reader{size: size, open: func(offset int64) (io.ReadCloser, error) { return s.Open(ctx, name, offset) }}
}

type reader struct {
	open         func(offset int64) (io.ReadCloser, error)
	size, offset int64
	body         io.ReadCloser
}

func (r *reader) Read(p []byte) (int, error) {
	if r.offset >= r.size {
		return 0, io.EOF
	}
	if r.body == nil {
		body, err := r.open(r.offset)
		if err != nil {
			return 0, err
		}
		r.body = body
	}
	n, err := r.body.Read(p)
	r.offset += int64(n)
	if errors.Is(err, io.EOF) && r.offset < r.size {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (r *reader) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += r.offset
	case io.SeekEnd:
		offset += r.size
	}
	if offset < 0 {
		return 0, errors.New("blob: seek before the start")
	}
	if offset == r.offset {
		return offset, nil
	}
	r.offset = offset
	return offset, r.Close()
}

func (r *reader) Close() error {
	body := r.body
	if body == nil {
		return nil
	}
	r.body = nil
	return body.Close()
}
