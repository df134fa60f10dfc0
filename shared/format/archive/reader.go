package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"

	"filippo.io/age"
	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zstd"

	"snip/shared/format/apitypes"
)

// Errors of a Reader, which may be wrapped.
var (
	ErrDamaged = errors.New("the archive is cut short or damaged")
	// ErrWithdrawn ends the bytes of a paste that was deleted, or could not be read, while they were being saved.
	ErrWithdrawn = errors.New("the paste was withdrawn")
)

// Reader reads entries with Next, and after a large one its bytes with Read.
type Reader struct {
	Header Header

	lines  *bufio.Scanner
	number int   // of the last line that was read
	ahead  *line // read in place of bytes, and not yet returned

	large *apitypes.SavedRevision // whose bytes are not all read
	left  int64
	chunk []byte
	hash  hash.Hash
}

// NewReader reads an archive's header. It asks for keys only if the archive is encrypted.
func NewReader(in io.Reader, keys func() ([]age.Identity, error)) (*Reader, error) {
	buffered := bufio.NewReader(in)
	if head, _ := buffered.Peek(len(ageMagic)); bytes.Equal(head, ageMagic) { // a failure comes again at the next read
		identities, err := keys()
		if err != nil {
			return nil, err
		}
		in, err = age.Decrypt(buffered, identities...)
		if errors.As(err, new(*age.NoIdentityMatchError)) {
			return nil, errors.New("cannot decrypt the archive: it was made with another key")
		} else if err != nil {
			return nil, fmt.Errorf("cannot decrypt the archive: %w", err)
		}
	} else {
		in = buffered
	}
	// With one worker the decoder starts no goroutine, and needs no closing.
	text, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(2*windowBytes))
	if err != nil {
		return nil, err
	}
	r := &Reader{lines: bufio.NewScanner(text)}
	r.lines.Buffer(nil, maxLineBytes)
	switch err := r.decode(&r.Header); {
	case err != nil:
		return nil, err
	case r.Header.Version > apitypes.ArchiveFormat:
		return nil, fmt.Errorf("the archive has format %d, and this snip reads up to %d; upgrade snip", r.Header.Version, apitypes.ArchiveFormat)
	case r.Header.Version < 1:
		return nil, errors.New("this is not a snip archive")
	}
	return r, nil
}

// Next returns the next entry, or io.EOF once the archive has proved whole. It checks any bytes that it passes over.
func (r *Reader) Next() (apitypes.Entry, error) {
	if _, err := io.Copy(io.Discard, r); err != nil && !errors.Is(err, ErrWithdrawn) {
		return apitypes.Entry{}, err
	}
	l, err := r.nextLine()
	switch {
	case err != nil:
		return apitypes.Entry{}, err
	case l.End:
		// Reading to the end is what checks the checksum.
		if r.lines.Scan() || r.lines.Err() != nil {
			return apitypes.Entry{}, r.damaged(cmp.Or(r.lines.Err(), errors.New("there is more after its end")))
		}
		return apitypes.Entry{}, io.EOF
	case l.Bytes != nil:
		return apitypes.Entry{}, r.damaged(errors.New("these bytes belong to no paste"))
	case l.IsLarge():
		r.large, r.left, r.hash = l.Revision, l.Revision.Size, sha256.New()
	}
	return l.Entry, nil
}

// Read returns the bytes of the last entry, if that is large. It gives io.EOF only if they have the right hash.
func (r *Reader) Read(p []byte) (int, error) {
	for len(r.chunk) == 0 {
		if err := r.nextChunk(); err != nil {
			r.large = nil
			return 0, err
		}
	}
	n := copy(p, r.chunk)
	r.chunk = r.chunk[n:]
	return n, nil
}

func (r *Reader) nextChunk() error {
	if r.large == nil || r.left == 0 && hex.EncodeToString(r.hash.Sum(nil)) == r.large.SHA256 {
		return io.EOF
	}
	l, err := r.nextLine()
	switch {
	case err != nil:
		return err
	case l.Withdrawn:
		r.ahead = l
		return ErrWithdrawn
	case r.left == 0:
		return r.damaged(errors.New("a paste's bytes do not match their hash"))
	case len(l.Bytes) == 0 || int64(len(l.Bytes)) > r.left:
		return r.damaged(errors.New("a paste's bytes do not add up to its size"))
	}
	r.hash.Write(l.Bytes)
	r.chunk, r.left = l.Bytes, r.left-int64(len(l.Bytes))
	return nil
}

func (r *Reader) nextLine() (*line, error) {
	if l := r.ahead; l != nil {
		r.ahead = nil
		return l, nil
	}
	l := new(line)
	// A field that this build does not know may be a gate.
	return l, r.decode(l, json.RejectUnknownMembers(true))
}

func (r *Reader) decode(into any, options ...json.Options) error {
	r.number++
	if !r.lines.Scan() {
		return r.damaged(cmp.Or(r.lines.Err(), errors.New("its last line is missing")))
	}
	if err := json.Unmarshal(r.lines.Bytes(), into, options...); err != nil {
		return r.damaged(cmp.Or(r.lines.Err(), err))
	}
	return nil
}

// damaged keeps its cause out of the chain, since that may be an io.EOF.
func (r *Reader) damaged(cause error) error {
	return fmt.Errorf("%w at line %d: %s", ErrDamaged, r.number, cause.Error())
}
