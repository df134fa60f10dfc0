package e2ee

import (
	"bufio"
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"io"
)

// Decrypt reads an encrypted paste. The content yields only bytes that are authentic,
// and ends in io.EOF only if none is missing.
func Decrypt(key Key, ciphertext io.Reader) (name string, content io.Reader, err error) {
	// The byte past a chunk tells whether that chunk is the last.
	source := bufio.NewReaderSize(ciphertext, encryptedChunkSize+1)
	header, err := source.Peek(headerSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", nil, err
	}
	if len(header) < headerSize || string(header[:len(magic)]) != magic {
		return "", nil, ErrFormat
	}
	aead, _, err := derive(key, Salt(header[len(magic):]))
	if err != nil {
		return "", nil, err
	}
	r := &decryptingReader{aead: aead, source: source, consumed: headerSize}
	if name, err = readName(r); err != nil {
		return "", nil, err
	}
	return name, r, nil
}

func readName(r io.Reader) (string, error) {
	var length [nameLengthSize]byte
	_, err := io.ReadFull(r, length[:])
	name := make([]byte, binary.BigEndian.Uint16(length[:]))
	if err == nil {
		_, err = io.ReadFull(r, name)
	}
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	return string(name), err
}

type decryptingReader struct {
	aead     cipher.AEAD
	source   *bufio.Reader
	consumed int // bytes of source's buffer that were dealt with
	index    int64
	buffer   [chunkSize]byte
	unread   []byte
	err      error // what follows unread
}

func (r *decryptingReader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 && r.err == nil {
		r.unread, r.err = r.next()
	}
	if len(r.unread) == 0 {
		return 0, r.err
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// next decrypts one chunk, and returns io.EOF along with the last.
func (r *decryptingReader) next() ([]byte, error) {
	if _, err := r.source.Discard(r.consumed); err != nil {
		return nil, err
	}
	ahead, end := r.source.Peek(encryptedChunkSize + 1)
	if end != nil && end != io.EOF {
		return nil, end
	}
	chunk := ahead[:min(len(ahead), encryptedChunkSize)]
	if len(chunk) <= nonceSize+tagSize {
		return nil, ErrDamaged
	}
	plain, err := r.aead.Open(r.buffer[:0], chunk[:nonceSize], chunk[nonceSize:], position(r.index, end == io.EOF))
	if err != nil {
		return nil, ErrDamaged
	}
	r.consumed = len(chunk)
	r.index++
	return plain, end
}
