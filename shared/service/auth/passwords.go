package auth

import (
	"context"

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
		hash = HashPassword(password)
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
		Name: "password " + caller.Network() + " " + it.ID, PerSecond: 0.1, Burst: 10,
		Message: "too many wrong passwords for this item have come from your address; wait and try again",
	}
	// A guess is paid for first, or a crowd of them would all pass the limit before one was counted.
	// That happens inside the slot, so that people who wait with the right password hold no tokens.
	return p.quotas.RunExpensive(ctx, caller, func() error {
		if err := p.limiter.Take(ctx, guesses, 1); err != nil {
			return err
		}
		if !PasswordMatches(password, it.PasswordHash) {
			return &fault.Error{Kind: fault.Forbidden, Field: "password", Message: "the password is wrong"}
		}
		return p.limiter.Refund(context.WithoutCancel(ctx), guesses, 1)
	})
}
