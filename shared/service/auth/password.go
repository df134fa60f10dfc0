package auth

import (
	"context"

	"github.com/matthewhartstonge/argon2"
	"golang.org/x/text/unicode/norm"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/service/quota"
	"snip/shared/service/ratelimit"
)

// Passwords hashes and checks items' passwords, within the limits on expensive work and on guesses.
type Passwords struct {
	quotas  *quota.Quotas
	limiter ratelimit.Limiter
}

// NewPasswords returns a Passwords.
func NewPasswords(quotas *quota.Quotas, limiter ratelimit.Limiter) Passwords {
	return Passwords{quotas, limiter}
}

// Hash returns the empty string for no password.
func (p Passwords) Hash(ctx context.Context, caller access.Caller, password string) (hash string, err error) {
	if password == "" {
		return "", nil
	}
	err = p.quotas.RunExpensive(ctx, caller, func() error {
		hash = hashPassword(password)
		return nil
	})
	return hash, err
}

// Check fails unless the password is the item's.
func (p Passwords) Check(ctx context.Context, caller access.Caller, it *item.Item, password string) error {
	if password == "" {
		return &fault.Error{Kind: fault.Forbidden, Field: "password", Message: "this item needs a password", Hint: "send it as the field password or the header X-Password"}
	}
	guesses := ratelimit.Bucket{
		Name: "password " + caller.AddressKey() + " " + it.ID, PerSecond: 0.1, Burst: 10,
		Message: "too many wrong passwords for this item have come from your address; wait and try again",
	}
	// A guess is paid for first, or a crowd of them would all pass the limit before one was counted.
	// That happens inside the slot, so that people who wait with the right password hold no tokens.
	return p.quotas.RunExpensive(ctx, caller, func() error {
		if err := p.limiter.Take(ctx, guesses, 1); err != nil {
			return err
		}
		if !passwordMatches(password, it.PasswordHash) {
			return &fault.Error{Kind: fault.Forbidden, Field: "password", Message: "the password is wrong"}
		}
		return p.limiter.Refund(context.WithoutCancel(ctx), guesses, 1)
	})
}

// passwordCost is OWASP's recommendation. It can be raised up to the limits below, since each hash states its own.
var passwordCost = argon2.Config{
	Mode: argon2.ModeArgon2id, Version: argon2.Version13,
	MemoryCost: 19 << 10, TimeCost: 2, Parallelism: 1, SaltLength: 16, HashLength: 32,
}

// A restored archive can hold any hash, so the cost of checking one is limited. RFC 9106's second recommendation fits.
const (
	maxMemoryKiB   = 64 << 10
	maxPasses      = 8
	maxParallelism = 4
)

// hashPassword returns a salted hash in the PHC string format. It takes 19 MiB while it runs.
func hashPassword(password string) string {
	hash, _ := passwordCost.HashEncoded(normalize(password)) // fails only for a nil password or another mode
	return string(hash)
}

// passwordMatches reports whether hash was made from password. A malformed or too costly hash matches none.
func passwordMatches(password, hash string) bool {
	parsed, err := argon2.Decode([]byte(hash))
	if cost := parsed.Config; err != nil || cost.MemoryCost > maxMemoryKiB || cost.TimeCost > maxPasses || cost.Parallelism > maxParallelism {
		return false
	}
	matches, err := parsed.Verify(normalize(password))
	return err == nil && matches
}

// normalize exists because keyboards differ on whether é is one character or two.
func normalize(password string) []byte { return []byte(norm.NFC.String(password)) }
