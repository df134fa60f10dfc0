// Package idempotency stores the result of a request, so that a repeat of it gets the same one.
package idempotency

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"time"

	"snip/shared/domain/fault"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

// TTL is how long a request can be repeated.
const TTL = 24 * time.Hour

// Key lets a caller repeat a request whose response was lost.
type Key struct {
	Value   string
	Request string // whatever else tells requests apart, such as the path and query
}

// Record is the stored result of one request. It may hold a token, so it is encrypted under
// a key that only the same request yields; failing to decrypt it is how another request is noticed.
type Record[Result any] struct {
	key     kv.Key
	cipher  cipher.AEAD
	expired kv.Version // of a record past its TTL that the store has not dropped yet
}

type stored struct {
	Encrypted []byte    `cbor:"1,keyasint"`
	Until     time.Time `cbor:"2,keyasint"`
}

func storeKey(sender, key string) kv.Key {
	return kv.Key{Partition: "memo#" + record.Digest(sender, key)}
}

// New returns the record of a sender's key. request is all that tells one request from another.
func New[Result any](sender, key string, request ...string) (*Record[Result], error) {
	secret := sha256.Sum256([]byte(record.Digest(append([]string{sender, key}, request...)...)))
	block, err := aes.NewCipher(secret[:])
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &Record[Result]{key: storeKey(sender, key), cipher: aead}, err
}

// MayBeUsed reports whether the sender has used the key for any request, or that cannot be told.
func MayBeUsed(ctx context.Context, from kv.Store, sender, key string, now time.Time) bool {
	found, _, err := record.Get[stored](ctx, from, storeKey(sender, key))
	return err != nil || now.Before(found.Until)
}

// Put returns the write that stores the result, on the condition that this is the key's first use.
func (r *Record[Result]) Put(result Result, now time.Time) kv.Write {
	encoded, err := record.Encode(result)
	if err != nil {
		return kv.Write{Err: err}
	}
	value := stored{Encrypted: r.cipher.Seal(nil, nil, encoded, nil), Until: now.Add(TTL)}
	return record.Put(r.key, value).If(r.expired).WithExpiry(value.Until)
}

// Replay returns the result of an earlier use of the key, and fails if that was for another request.
func (r *Record[Result]) Replay(ctx context.Context, from kv.Store, now time.Time) (result Result, found bool, err error) {
	value, version, err := record.Get[stored](ctx, from, r.key)
	if err != nil || !now.Before(value.Until) {
		r.expired = version
		return result, false, err
	}
	plain, err := r.cipher.Open(nil, nil, value.Encrypted, nil)
	if err != nil {
		return result, false, fault.New(fault.KeyReused, "this was already sent, with other content or options").
			WithHint("its Idempotency-Key was used for a different request in the last 24 hours, so use a new key")
	}
	err = record.Decode(plain, &result)
	return result, true, err
}
