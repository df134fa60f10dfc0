package disk

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"

	"filippo.io/age"
)

const (
	chunkSize  = 64 << 10 // what age encrypts at a time
	stanzaType = "snip"
)

// partKey is an age recipient and identity for one part of one blob, so that a file
// decrypts only in its own place. It wraps age's random file key with AES-GCM.
type partKey struct{ aead cipher.AEAD }

func (s *Store) partKey(name string, number int) partKey {
	block, _ := aes.NewCipher(mac(s.fileKey, fmt.Sprintf("%s/%d", name, number))) // fails only on the key's length
	aead, _ := cipher.NewGCMWithRandomNonce(block)                                // fails only for another cipher than AES
	return partKey{aead}
}

func mac(key []byte, message string) []byte {
	hash := hmac.New(sha256.New, key)
	hash.Write([]byte(message))
	return hash.Sum(nil)
}

func (k partKey) Wrap(fileKey []byte) ([]*age.Stanza, error) {
	return []*age.Stanza{{Type: stanzaType, Body: k.aead.Seal(nil, nil, fileKey, nil)}}, nil
}

func (k partKey) Unwrap(stanzas []*age.Stanza) ([]byte, error) {
	if len(stanzas) != 1 || stanzas[0].Type != stanzaType {
		return nil, age.ErrIncorrectIdentity
	}
	return k.aead.Open(nil, nil, stanzas[0].Body, nil)
}
