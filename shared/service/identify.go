package service

import (
	"cmp"
	"context"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/service/auth"
	"snip/shared/service/ratelimit"
	"snip/shared/storage/catalog"
)

var errUnknownCredential = fault.New(fault.Unauthenticated, "the key or token is not known here; it may have been revoked, or be for another server")

// Authenticate says who is behind a request, and counts the request against their rate.
// Hosts call it before they read the body.
func (s *Service) Authenticate(ctx context.Context, a access.Credentials) (access.Caller, error) {
	caller := access.Caller{Tier: access.Anonymous, Address: a.Address, Ref: a.Ref}
	if a.Secret != "" {
		known, err := s.authenticate(ctx, a, &caller)
		if err != nil {
			return access.Caller{}, err
		}
		if !known {
			// A stale cookie counts as a guess, but must not keep its owner from public items.
			if err := s.refuseCredential(ctx, a, caller); !a.FromCookie {
				return access.Caller{}, err
			}
			caller.SignedOut = true
		}
	}
	switch {
	case a.Write && caller.Tier != access.Admin:
		return caller, s.admitWrite(ctx, caller)
	case caller.Tier == access.Anonymous:
		return caller, nil
	}
	return caller, s.Charge(ctx, caller, 1)
}

func (s *Service) admitWrite(ctx context.Context, caller access.Caller) error {
	var overRate error
	blocks, err := s.Blocks.CurrentWhile(ctx, s.Now(), func() { overRate = s.Charge(ctx, caller, 1) })
	if err != nil {
		return err
	}
	blocked, err := blocks.HasAddress(ctx, caller.Address)
	if blocked {
		return fault.New(fault.Forbidden, "this service does not accept changes from your address")
	}
	return cmp.Or(err, overRate)
}

func (s *Service) authenticate(ctx context.Context, a access.Credentials, caller *access.Caller) (known bool, err error) {
	if token, isToken := auth.ParseToken(a.Secret); isToken {
		e, err := s.Catalog.GetExact(ctx, token.ItemID, s.Now())
		if fault.Is(err, fault.NotFound) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		if known, err = s.Keys.VerifyToken(ctx, token, e.Item); known {
			caller.TokenUID = e.UID
		}
		return known, err
	}

	key, found, err := s.Keys.Find(ctx, a.Secret)
	if err != nil {
		return false, err
	}
	if !found || key.ID == auth.ConfiguredKeyID && !s.trustsGuess(ctx, *caller) {
		// A refusal is not reported, since it would tell a guesser when to go on.
		_ = s.limiter.Take(ctx, keyGuesses(*caller), 1)
		return false, nil
	}
	caller.User, caller.Tier, caller.KeyID, caller.KeyHash = key.User, key.Tier, key.ID, key.Hash
	return true, nil
}

// trustsGuess reports whether the key that the operator chose, which unlike the others can be guessed, is to be
// accepted. From an address that has been guessing it is as unknown as a wrong one, unless it was accepted there before.
func (s *Service) trustsGuess(ctx context.Context, caller access.Caller) bool {
	_, trusted := s.trusted.GetIfPresent(caller.Address)
	if !trusted && s.limiter.Peek(ctx, keyGuesses(caller), 1) == nil {
		s.trusted.Set(caller.Address, true)
		return true
	}
	return trusted
}

func keyGuesses(caller access.Caller) ratelimit.Bucket {
	return ratelimit.Bucket{Name: "keys " + caller.Network(), PerSecond: 1, Burst: 60}
}

func (s *Service) refuseCredential(ctx context.Context, a access.Credentials, caller access.Caller) error {
	attempts := ratelimit.Bucket{
		Name: "credential " + caller.Network(), PerSecond: 1, Burst: 60,
		Message: "too many unknown keys or tokens have come from your address; wait and try again",
	}
	if a.Item != "" { // an unknown item is not found whatever the credential
		e, err := s.public(ctx, a.Item)
		if err != nil {
			return err
		}
		if !caller.Expects(e.Item) {
			return catalog.ErrNotFound
		}
		attempts.Name += " " + e.ID
	}
	return cmp.Or[error](s.limiter.Take(ctx, attempts, 1), errUnknownCredential)
}

// public returns the item that name means, if anyone may know that it exists.
func (s *Service) public(ctx context.Context, name string) (catalog.Entry, error) {
	now := s.Now()
	e, err := s.Catalog.Resolve(ctx, name, now)
	if err == nil && !e.Visible(now) {
		err = catalog.ErrNotFound
	}
	return e, err
}
