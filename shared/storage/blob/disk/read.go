package disk

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strconv"

	"filippo.io/age"

	"snip/shared/storage/blob"
)

// Open implements blob.Store.
func (s *Store) Open(_ context.Context, name string, offset int64) (io.ReadCloser, error) {
	return s.openFrom(name, offset)
}

// OpenFile is Open for a caller that seeks, and does not know the blob's size.
func (s *Store) OpenFile(name string) (io.ReadSeekCloser, error) { return s.openFrom(name, 0) }

func (s *Store) openFrom(name string, offset int64) (io.ReadSeekCloser, error) {
	r := &reader{store: s, name: name}
	err := s.withLock(name, func(st *stripe) error {
		sizes, err := os.ReadFile(s.path(name, completeMarker))
		if err != nil {
			return notFound(err)
		}
		if _, err := fmt.Sscanf(string(sizes), sizesFormat, &r.size, &r.partSize); err != nil {
			return fmt.Errorf("disk: a blob's marker is damaged: %w", err)
		}
		st.retain(name)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return struct {
		io.ReadSeeker
		io.Closer
	}{io.NewSectionReader(r, offset, r.size-offset), r}, nil
}

// reader reads a whole blob, with one of its parts open at a time.
type reader struct {
	store          *Store
	name           string
	size, partSize int64

	closed    bool
	file      *os.File  // the open part, or nil
	content   io.Reader // its bytes from next to end, as offsets in the blob
	next, end int64
}

// ReadAt reads a range that lies within the blob.
func (r *reader) ReadAt(p []byte, offset int64) (n int, err error) {
	if r.closed {
		return 0, os.ErrClosed
	}
	for n < len(p) && err == nil {
		if at := offset + int64(n); r.file == nil || at != r.next || at == r.end {
			if err = r.openPartAt(at); err != nil {
				break
			}
		}
		var read int
		read, err = io.ReadFull(r.content, p[n:][:min(int64(len(p)-n), r.end-r.next)])
		n, r.next = n+read, r.next+int64(read)
	}
	if err != nil {
		r.closePart()
		return n, fmt.Errorf("disk: reading a blob: %w", err)
	}
	return n, nil
}

func (r *reader) openPartAt(offset int64) (err error) {
	r.closePart()
	number, within := int(offset/r.partSize)+1, offset%r.partSize
	left := blob.Upload{Size: r.size, PartSize: r.partSize}.PartLength(number) - within
	r.next, r.end = offset, offset+left
	if r.file, err = os.Open(r.store.path(r.name, strconv.Itoa(number))); err != nil {
		return err
	}
	key := r.store.partKey(r.name, number)
	if within == 0 {
		r.content, err = age.Decrypt(r.file, key)
		return err
	}
	stat, err := r.file.Stat()
	if err != nil {
		return err
	}
	content, _, err := age.DecryptReaderAt(r.file, stat.Size(), key)
	// age allocates a chunk for each ReadAt, however little it is asked for.
	r.content = bufio.NewReaderSize(io.NewSectionReader(content, within, left), int(min(left, 4*chunkSize)))
	return err
}

func (r *reader) closePart() {
	_ = r.file.Close() // it was only read, and may be nil
	r.file = nil
}

// Close erases the blob if it was deleted meanwhile and this was its last reader.
func (r *reader) Close() error {
	if r.closed {
		return nil
	}
	r.closed = true
	r.closePart()
	if r.store.stripeOf(r.name).release(r.name) {
		return r.store.erase(r.name)
	}
	return nil
}
