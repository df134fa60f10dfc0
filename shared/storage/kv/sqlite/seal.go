package sqlite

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
	"io"
	"math/rand/v2"
	"sync"

	"snip/shared/storage/kv"
)

const (
	keySize  = 32
	hashSize = 16
	// GCM with random nonces is good for 2^32 messages a key. Each write picks
	// one of this many keys, and names it in its first byte, which makes that 2^40.
	cipherCount = 256
)

var errDamaged = errors.New("sqlite: a record is damaged: it does not decrypt")

// sealer hides partition keys and values.
type sealer struct {
	fingerprint []byte // identifies the key without revealing it
	ciphers     [cipherCount]cipher.AEAD
	macs        sync.Pool
}

func newSealer(key []byte) (*sealer, error) {
	if len(key) != keySize {
		return nil, fmt.Errorf("the encryption key has %d bytes, and must have %d", len(key), keySize)
	}
	derive := func(purpose string) []byte {
		derived, _ := hkdf.Expand(sha256.New, key, "snip records "+purpose, keySize) // fails only on the length
		return derived
	}
	s := &sealer{fingerprint: derive("fingerprint")}
	macKey := derive("partitions")
	s.macs.New = func() any { return hmac.New(sha256.New, macKey) }
	for i := range s.ciphers {
		block, err := aes.NewCipher(derive(fmt.Sprint("values ", i)))
		if err != nil {
			return nil, err
		}
		if s.ciphers[i], err = cipher.NewGCMWithRandomNonce(block); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// address is a key as the table has it.
type address struct {
	partition []byte
	sort      string
}

func (s *sealer) address(key kv.Key) address {
	mac := s.macs.Get().(hash.Hash)
	defer s.macs.Put(mac)
	mac.Reset()
	_, _ = io.WriteString(mac, key.Partition) // hashes never fail
	return address{mac.Sum(nil)[:hashSize:hashSize], key.Sort}
}

// binding is authenticated with a value, so that it cannot be moved to another row.
func (a address) binding() []byte { return append(a.partition, a.sort...) }

// seal encrypts a record's value together with its partition key, which Scan must return.
// The result is added to room.
func (s *sealer) seal(room *bytes.Buffer, at address, record kv.Record) []byte {
	number := rand.N(cipherCount)
	aead, partition := s.ciphers[number], record.Key.Partition
	room.Grow(1 + binary.MaxVarintLen16 + len(partition) + len(record.Value) + aead.Overhead())
	sealed := append(room.AvailableBuffer(), byte(number))
	plain := binary.AppendUvarint(sealed[1:], uint64(len(partition)))
	plain = append(append(plain, partition...), record.Value...)
	sealed = aead.Seal(sealed, nil, plain, at.binding())
	room.Write(sealed)
	return sealed
}

// open reverses seal, in place.
func (s *sealer) open(at address, sealed []byte) (partition, value []byte, err error) {
	if len(sealed) == 0 {
		return nil, nil, errDamaged
	}
	plain, err := s.ciphers[sealed[0]].Open(sealed[1:1], nil, sealed[1:], at.binding())
	if err != nil {
		return nil, nil, errDamaged
	}
	length, width := binary.Uvarint(plain)
	return plain[width:][:length], plain[width:][length:], nil
}
