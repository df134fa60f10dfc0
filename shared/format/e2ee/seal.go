package e2ee

import (
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"math"
)

// Sealed is the ciphertext of a file, computed as it is read. It is safe for concurrent use.
type Sealed struct {
	aead     cipher.AEAD
	nonceKey []byte
	header   []byte
	prefix   []byte // the name, which precedes the content in the plaintext
	content  io.ReaderAt
	length   int64 // of prefix and content
}

// Seal encrypts size bytes of content, and their name. The same arguments always give the
// same ciphertext, so an upload resumes with the salt it began with; an edit takes a new one.
func Seal(key Key, salt Salt, name string, content io.ReaderAt, size int64) (*Sealed, error) {
	if len(name) > math.MaxUint16 {
		return nil, fmt.Errorf("a name can have at most %d bytes", math.MaxUint16)
	}
	aead, nonceKey, err := derive(key, salt)
	if err != nil {
		return nil, err
	}
	prefix := append(binary.BigEndian.AppendUint16(nil, uint16(len(name))), name...)
	return &Sealed{aead, nonceKey, append([]byte(magic), salt[:]...), prefix, content, int64(len(prefix)) + size}, nil
}

// Size returns the length of the ciphertext.
func (s *Sealed) Size() int64 {
	chunks := (s.length + chunkSize - 1) / chunkSize
	return int64(headerSize) + s.length + chunks*(nonceSize+tagSize)
}

// From returns the ciphertext from offset to its end.
func (s *Sealed) From(offset int64) io.Reader {
	return &sealingReader{sealed: s, offset: offset}
}

// chunk encrypts one chunk in buffer, which holds sealedSize bytes.
func (s *Sealed) chunk(buffer []byte, index int64) ([]byte, error) {
	start := index * chunkSize
	plain := buffer[nonceSize:][:min(chunkSize, s.length-start)]
	if err := s.readPlain(plain, start); err != nil {
		return nil, err
	}
	where := position(index, start+chunkSize >= s.length)

	// The nonce depends on the bytes, so it is not reused if the file changes between two reads.
	mac := hmac.New(sha256.New, s.nonceKey)
	mac.Write(where)
	mac.Write(plain)
	nonce := buffer[:copy(buffer, mac.Sum(nil)[:nonceSize])]
	return s.aead.Seal(nonce, nonce, plain, where), nil
}

func (s *Sealed) readPlain(plain []byte, start int64) error {
	prefixLength := int64(len(s.prefix))
	rest := plain[copy(plain, s.prefix[min(start, prefixLength):]):]
	_, err := io.ReadFull(io.NewSectionReader(s.content, max(0, start-prefixLength), int64(len(rest))), rest)
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}

type sealingReader struct {
	sealed *Sealed
	offset int64
	buffer [sealedSize]byte
	unread []byte
}

func (r *sealingReader) Read(p []byte) (int, error) {
	switch inChunks := r.offset - int64(headerSize); {
	case len(r.unread) > 0:
	case r.offset >= r.sealed.Size():
		return 0, io.EOF
	case inChunks < 0:
		r.unread = r.sealed.header[r.offset:]
	default:
		chunk, err := r.sealed.chunk(r.buffer[:], inChunks/sealedSize)
		if err != nil {
			return 0, err
		}
		r.unread = chunk[inChunks%sealedSize:]
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	r.offset += int64(n)
	return n, nil
}
