package service

import (
	"cmp"
	"context"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/service/auth"
	"snip/shared/storage/kv"
)

// CreateKey makes a key for a user, and returns its secret.
func (s *Service) CreateKey(ctx context.Context, caller access.Caller, user string, tier access.Tier) (auth.Key, string, error) {
	if err := caller.RequireAdmin(); err != nil {
		return auth.Key{}, "", err
	}
	return s.Keys.Create(ctx, user, cmp.Or(tier, access.Standard), s.Now())
}

// ListKeys returns a page of every user's keys.
func (s *Service) ListKeys(ctx context.Context, caller access.Caller, p Page) ([]auth.Key, string, error) {
	size, badPage := p.check()
	if err := cmp.Or(caller.RequireAdmin(), badPage); err != nil {
		return nil, "", err
	}
	return s.Keys.List(ctx, p.Cursor, size)
}

// RevokeKey ends a key.
func (s *Service) RevokeKey(ctx context.Context, caller access.Caller, id string) error {
	if err := cmp.Or(caller.RequireAdmin(), checkID(id)); err != nil {
		return err
	}
	return s.Keys.Revoke(ctx, id)
}

// checkID keeps what could never be an id out of the store's keys, which are limited in length.
func checkID(id string) error {
	if !plainID(id) {
		return fault.New(fault.NotFound, "nothing has that id")
	}
	return nil
}

// Healthy reports whether the local store answers.
func (s *Service) Healthy(ctx context.Context) error {
	_, err := s.regions.Local.Store.Get(ctx, kv.Eventual, kv.Key{Partition: "health"})
	return err
}
