package service

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"time"

	"github.com/go-json-experiment/json"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

const (
	memoLife          = 24 * time.Hour
	maxIdempotencyKey = 255
)

// Idempotency lets a caller repeat a create whose answer was lost.
type Idempotency struct {
	Key     string
	Request string // whatever else tells requests apart, such as the path and query
}

// memo is the stored answer to one request. It holds a token, so it is encrypted
// under a key that only the same request yields; failing to open it is how another request is noticed.
type memo struct {
	key     kv.Key
	cipher  cipher.AEAD
	expired kv.Version // of a memo past its life that the store has not reclaimed yet
}

type storedMemo struct {
	Sealed []byte    `cbor:"1,keyasint"`
	Until  time.Time `cbor:"2,keyasint"`
}

// newMemo returns nil when the draft has no key. It goes by what the request means and not by
// its bytes, since a retried form has another boundary.
func newMemo(caller access.Caller, d CreateRequest, contentHash []byte) (*memo, error) {
	if d.Idempotency.Key == "" {
		return nil, nil
	}
	if len(d.Idempotency.Key) > maxIdempotencyKey {
		return nil, fault.New(fault.Invalid, "the Idempotency-Key is longer than %d bytes", maxIdempotencyKey)
	}
	options := *d.Options
	options.Content.Value, options.ContentBase64.Value = "", nil // contentHash stands for them
	encoded, err := json.Marshal(&options)
	if err != nil {
		return nil, fault.New(fault.Invalid, "an option is not UTF-8 text")
	}
	secret := sha256.Sum256([]byte(record.Digest(sender(caller), d.Idempotency.Key, d.Idempotency.Request, string(encoded), string(contentHash))))
	block, err := aes.NewCipher(secret[:])
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &memo{key: memoKey(caller, d), cipher: aead}, err
}

func sender(caller access.Caller) string {
	return cmp.Or(caller.User, " "+caller.Network()) // no user's name has a space
}

func memoKey(caller access.Caller, d CreateRequest) kv.Key {
	return kv.Key{Partition: "memo#" + record.Digest(sender(caller), d.Idempotency.Key)}
}

// mayBeRepeat reports whether the caller has used the draft's key before.
func (s *Service) mayBeRepeat(ctx context.Context, caller access.Caller, d CreateRequest) bool {
	if d.Idempotency.Key == "" {
		return false
	}
	stored, _, err := record.Get[storedMemo](ctx, s.regions.Local.Store, memoKey(caller, d))
	return err != nil || s.Now().Before(stored.Until)
}

func (m *memo) write(answer Created, now time.Time) kv.Write {
	answer.Item = answer.Item.Summary()
	encoded, err := record.Encode(answer)
	if err != nil {
		return kv.Write{Err: err}
	}
	stored := storedMemo{Sealed: m.cipher.Seal(nil, nil, encoded, nil), Until: now.Add(memoLife)}
	return record.Put(m.key, stored).If(m.expired).WithExpiry(stored.Until)
}

func (m *memo) recall(ctx context.Context, from kv.Store, now time.Time) (answer Created, found bool, err error) {
	stored, version, err := record.Get[storedMemo](ctx, from, m.key)
	if err != nil || !now.Before(stored.Until) {
		m.expired = version
		return Created{}, false, err
	}
	opened, err := m.cipher.Open(nil, nil, stored.Sealed, nil)
	if err != nil {
		return Created{}, false, fault.New(fault.KeyReused, "this was already sent, with other content or options").
			WithHint("its Idempotency-Key was used for a different request in the last 24 hours, so use a new key")
	}
	return answer, true, record.Decode(opened, &answer)
}

// recallOr answers a repeat that would now be refused, as when its expiry has passed or the allowance is used up.
func (s *Service) recallOr(ctx context.Context, caller access.Caller, d CreateRequest, contentHash []byte, refusal error) (Created, error) {
	if memo, _ := newMemo(caller, d, contentHash); memo != nil {
		if first, found, err := memo.recall(ctx, s.regions.Local.Store, s.Now()); found && err == nil {
			return first, nil
		}
	}
	return Created{}, refusal
}
