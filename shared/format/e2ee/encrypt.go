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

// Ciphertext is an encrypted file, computed as it is read. It is safe for concurrent use.
type Ciphertext struct {
	aead     cipher.AEAD
	nonceKey []byte
	header   []byte
	prefix   []byte // the name, which precedes the content in the plaintext
	content  io.ReaderAt
	length   int64 // of prefix and content
}

// Encrypt encrypts size bytes of content, and their name. The same arguments always give the
// same ciphertext, so an upload resumes with the salt it began with; an edit takes a new one.
func Encrypt(key Key, salt Salt, name string, content io.ReaderAt, size int64) (*Ciphertext, error) {
	if len(name) > math.MaxUint16 {
		return nil, fmt.Errorf("a name can have at most %d bytes", math.MaxUint16)
	}
	aead, nonceKey, err := derive(key, salt)
	if err != nil {
		return nil, err
	}
	prefix := append(binary.BigEndian.AppendUint16(nil, uint16(len(name))), name...)
	return &Ciphertext{aead, nonceKey, append([]byte(magic), salt[:]...), prefix, content, int64(len(prefix)) + size}, nil
}

// Size returns the length of the ciphertext.
func (c *Ciphertext) Size() int64 {
	chunks := (c.length + chunkSize - 1) / chunkSize
	return int64(headerSize) + c.length + chunks*(nonceSize+tagSize)
}

// From returns the ciphertext from offset to its end.
func (c *Ciphertext) From(offset int64) io.Reader {
	return &encryptingReader{encrypted: c, offset: offset}
}

// chunk encrypts one chunk in buffer, which holds encryptedChunkSize bytes.
func (c *Ciphertext) chunk(buffer []byte, index int64) ([]byte, error) {
	start := index * chunkSize
	plain := buffer[nonceSize:][:min(chunkSize, c.length-start)]
	if err := c.readPlain(plain, start); err != nil {
		return nil, err
	}
	where := position(index, start+chunkSize >= c.length)

	// The nonce depends on the bytes, so it is not reused if the file changes between two reads.
	mac := hmac.New(sha256.New, c.nonceKey)
	mac.Write(where)
	mac.Write(plain)
	nonce := buffer[:copy(buffer, mac.Sum(nil)[:nonceSize])]
	return c.aead.Seal(nonce, nonce, plain, where), nil
}

func (c *Ciphertext) readPlain(plain []byte, start int64) error {
	prefixLength := int64(len(c.prefix))
	rest := plain[copy(plain, c.prefix[min(start, prefixLength):]):]
	_, err := io.ReadFull(io.NewSectionReader(c.content, max(0, start-prefixLength), int64(len(rest))), rest)
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}

type encryptingReader struct {
	encrypted *Ciphertext
	offset    int64
	buffer    [encryptedChunkSize]byte
	unread    []byte
}

func (r *encryptingReader) Read(p []byte) (int, error) {
	switch inChunks := r.offset - int64(headerSize); {
	case len(r.unread) > 0:
	case r.offset >= r.encrypted.Size():
		return 0, io.EOF
	case inChunks < 0:
		r.unread = r.encrypted.header[r.offset:]
	default:
		chunk, err := r.encrypted.chunk(r.buffer[:], inChunks/encryptedChunkSize)
		if err != nil {
			return 0, err
		}
		r.unread = chunk[inChunks%encryptedChunkSize:]
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	r.offset += int64(n)
	return n, nil
}
