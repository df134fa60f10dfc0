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
	Value              string
	RequestFingerprint string // whatever else tells requests apart, such as the path and query
}

// Handle stores and finds the result of one request. That may hold a token, so it is encrypted under
// a key that only the same request yields; failing to decrypt it is how another request is noticed.
type Handle[Result any] struct {
	key            kv.Key
	cipher         cipher.AEAD
	expiredVersion kv.Version // of a record past its TTL that the store has not dropped yet
}

type stored struct {
	Encrypted []byte    `cbor:"1,keyasint"`
	Until     time.Time `cbor:"2,keyasint"`
}

func storeKey(scope, key string) kv.Key {
	return kv.Key{Partition: "memo#" + record.Digest(scope, key)}
}

// New returns the handle of a sender's key. request is all that tells one request from another.
func New[Result any](scope, key string, request ...string) (*Handle[Result], error) {
	secret := sha256.Sum256([]byte(record.Digest(append([]string{scope, key}, request...)...)))
	block, err := aes.NewCipher(secret[:])
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &Handle[Result]{key: storeKey(scope, key), cipher: aead}, err
}

// PossiblySeen reports whether the sender has used the key for any request, or that cannot be told.
func PossiblySeen(ctx context.Context, from kv.Store, scope, key string, now time.Time) bool {
	found, _, err := record.Get[stored](ctx, from, storeKey(scope, key))
	return err != nil || now.Before(found.Until)
}

// Put returns the write that stores the result, on the condition that this is the key's first use.
func (r *Handle[Result]) Put(result Result, now time.Time) kv.Write {
	encoded, err := record.Encode(result)
	if err != nil {
		return kv.Write{Err: err}
	}
	value := stored{Encrypted: r.cipher.Seal(nil, nil, encoded, nil), Until: now.Add(TTL)}
	return record.Put(r.key, value).If(r.expiredVersion).WithExpiry(value.Until)
}

// Replay returns the result of an earlier use of the key, and fails if that was for another request.
func (r *Handle[Result]) Replay(ctx context.Context, from kv.Store, now time.Time) (result Result, found bool, err error) {
	value, version, err := record.Get[stored](ctx, from, r.key)
	if err != nil || !now.Before(value.Until) {
		r.expiredVersion = version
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
