// Package e2ee is the format of pastes that clients encrypt, so that the server sees neither
// their bytes nor their name. docs/encryption.md specifies it; the web pages implement it too.
package e2ee

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
)

const (
	magic      = "snipe2e\x01" // the last byte is the version
	headerSize = len(magic) + len(Salt{})

	nameLengthSize     = 2
	nonceSize          = 12
	tagSize            = 16
	chunkSize          = 64 << 10
	encryptedChunkSize = nonceSize + chunkSize + tagSize
)

// Errors of reading.
var (
	ErrKey     = errors.New("the key after the # is incomplete or mistyped")
	ErrFormat  = errors.New("the bytes are not in snip's encrypted format, or in a newer version of it")
	ErrDamaged = errors.New("the key is wrong, or the encrypted bytes were changed or cut short")
)

// Key decrypts every revision of one paste. It travels in the URL's fragment.
type Key [32]byte

// NewKey returns a random key.
func NewKey() (key Key) {
	rand.Read(key[:])
	return key
}

// ParseKey reads a URL's fragment.
func ParseKey(fragment string) (Key, error) {
	raw, err := base64.RawURLEncoding.DecodeString(fragment)
	if err != nil || len(raw) != len(Key{}) {
		return Key{}, ErrKey
	}
	return Key(raw), nil
}

// Fragment returns the key as it follows the # of a URL.
func (k Key) Fragment() string { return base64.RawURLEncoding.EncodeToString(k[:]) }

// Salt ties chunks to one revision, so that none can be passed off as part of another.
type Salt [16]byte

// NewSalt returns a random salt.
func NewSalt() (salt Salt) {
	rand.Read(salt[:])
	return salt
}

// derive returns one revision's cipher, and the key that its nonces are made with.
func derive(key Key, salt Salt) (aead cipher.AEAD, nonceKey []byte, err error) {
	keys, err := hkdf.Key(sha256.New, key[:], salt[:], magic, 64)
	if err != nil {
		return nil, nil, err
	}
	block, err := aes.NewCipher(keys[:32])
	if err != nil {
		return nil, nil, err
	}
	aead, err = cipher.NewGCM(block)
	return aead, keys[32:], err
}

// position is authenticated with a chunk, so that chunks cannot be moved, dropped or added.
func position(index int64, last bool) []byte {
	data := binary.BigEndian.AppendUint64(make([]byte, 0, 9), uint64(index))
	if last {
		return append(data, 1)
	}
	return append(data, 0)
}
