package encrypted

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"math/rand/v2"
	"sync"

	"snip/shared/storage/kv"
)

// SecretSize is the length of the secret from which a Key is derived.
const SecretSize = 32

const (
	hashSize = 16
	// GCM with random nonces is good for 2^32 messages a key. Each write picks
	// one of this many keys, and names it in its first byte, which makes that 2^40.
	cipherCount = 256
)

var errDamaged = errors.New("encrypted: a record is damaged: it does not decrypt")

// Key is the keys that hash partitions and encrypt values.
type Key struct {
	// Fingerprint identifies the secret without revealing it, so that a store can reject the wrong one.
	Fingerprint []byte

	ciphers [cipherCount]cipher.AEAD
	hashers sync.Pool
}

type hasher struct {
	mac     hash.Hash
	scratch []byte
}

// NewKey derives a Key from a secret.
func NewKey(secret []byte) (*Key, error) {
	if len(secret) != SecretSize {
		return nil, fmt.Errorf("the encryption key has %d bytes, and must have %d", len(secret), SecretSize)
	}
	derive := func(purpose string) []byte {
		derived, _ := hkdf.Expand(sha256.New, secret, "snip records "+purpose, SecretSize) // fails only on the length
		return derived
	}
	k := &Key{Fingerprint: derive("fingerprint")}
	macKey := derive("partitions")
	k.hashers.New = func() any { return &hasher{mac: hmac.New(sha256.New, macKey)} }
	for i := range k.ciphers {
		block, err := aes.NewCipher(derive(fmt.Sprint("values ", i)))
		if err != nil {
			return nil, err
		}
		if k.ciphers[i], err = cipher.NewGCMWithRandomNonce(block); err != nil {
			return nil, err
		}
	}
	return k, nil
}

func (k *Key) hash(partition string) string {
	h := k.hashers.Get().(*hasher)
	defer k.hashers.Put(h)
	h.mac.Reset()
	h.scratch = append(h.scratch[:0], partition...)
	h.mac.Write(h.scratch)
	h.scratch = h.mac.Sum(h.scratch[:0])
	return string(h.scratch[:hashSize])
}

// additionalData binds a value to its stored key, so that it cannot be moved to another.
func additionalData(stored kv.Key) []byte { return []byte(stored.Partition + stored.Sort) }

// encrypt appends to buf a record's value and its partition, which Scan must return, and returns what it appended.
func (k *Key) encrypt(buf *bytes.Buffer, stored kv.Key, r kv.Record) []byte {
	number := rand.N(cipherCount)
	aead, partition := k.ciphers[number], r.Key.Partition
	buf.Grow(1 + binary.MaxVarintLen16 + len(partition) + len(r.Value) + aead.Overhead())
	value := append(buf.AvailableBuffer(), byte(number))
	plain := binary.AppendUvarint(value[1:], uint64(len(partition)))
	plain = append(append(plain, partition...), r.Value...)
	value = aead.Seal(value, nil, plain, additionalData(stored))
	buf.Write(value)
	return value
}

// decrypt turns a stored record, in place, back into the one that was written.
func (k *Key) decrypt(r *kv.Record) error {
	if len(r.Value) == 0 {
		return errDamaged
	}
	plain, err := k.ciphers[r.Value[0]].Open(r.Value[1:1], nil, r.Value[1:], additionalData(r.Key))
	if err != nil {
		return errDamaged
	}
	length, width := binary.Uvarint(plain)
	r.Key.Partition, r.Value = string(plain[width:][:length]), plain[width:][length:]
	return nil
}
