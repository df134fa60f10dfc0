package service

import (
	"context"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/service/auth"
	"snip/shared/service/ratelimit"
)

// hashPassword returns the empty string for no password.
func (s *Service) hashPassword(ctx context.Context, caller access.Caller, password string) (hash string, err error) {
	if password == "" {
		return "", nil
	}
	err = s.costly(ctx, caller, func() error {
		hash = auth.HashPassword(password)
		return nil
	})
	return hash, err
}

func (s *Service) checkPassword(ctx context.Context, caller access.Caller, it *item.Item, password string) error {
	if password == "" {
		return &fault.Error{Kind: fault.Forbidden, Field: "password", Message: "this item needs a password", Hint: "send it as the field password or the header X-Password"}
	}
	guesses := ratelimit.Bucket{
		Name: "password " + caller.Network() + " " + it.ID, PerSecond: 0.1, Burst: 10,
		Message: "too many wrong passwords for this item have come from your address; wait and try again",
	}
	// A guess is paid for first, or a crowd of them would all pass the limit before one was counted.
	// That happens inside the slot, so that people who wait with the right password hold no tokens.
	return s.costly(ctx, caller, func() error {
		if err := s.limiter.Take(ctx, guesses, 1); err != nil {
			return err
		}
		if !auth.PasswordMatches(password, it.PasswordHash) {
			return &fault.Error{Kind: fault.Forbidden, Field: "password", Message: "the password is wrong"}
		}
		return s.limiter.Refund(context.WithoutCancel(ctx), guesses, 1)
	})
}
