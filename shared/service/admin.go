package service

import (
	"cmp"
	"context"

	"snip/shared/access"
	"snip/shared/fault"
	"snip/shared/store"
)

// CreateKey makes a key for a user, and returns its secret.
func (s *Service) CreateKey(ctx context.Context, caller access.Caller, user string, tier access.Tier) (access.Key, string, error) {
	if err := caller.NeedAdmin(); err != nil {
		return access.Key{}, "", err
	}
	return s.Keys.Create(ctx, user, cmp.Or(tier, access.Standard), s.Now())
}

// ListKeys returns a page of every user's keys.
func (s *Service) ListKeys(ctx context.Context, caller access.Caller, p Page) ([]access.Key, string, error) {
	size, badPage := p.check()
	if err := cmp.Or(caller.NeedAdmin(), badPage); err != nil {
		return nil, "", err
	}
	return s.Keys.List(ctx, p.Cursor, size)
}

// RevokeKey ends a key.
func (s *Service) RevokeKey(ctx context.Context, caller access.Caller, id string) error {
	if err := cmp.Or(caller.NeedAdmin(), checkID(id)); err != nil {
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
	_, err := s.regions.Local.Store.Get(ctx, store.Eventual, store.Key{Partition: "health"})
	return err
}
