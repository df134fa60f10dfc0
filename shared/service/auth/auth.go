// Package auth turns credentials into callers, and keeps keys, item tokens and passwords.
package auth

import (
	"cmp"
	"context"
	"net/netip"
	"time"

	"github.com/maypok86/otter/v2"

	"snip/shared/domain/access"
	"snip/shared/service/blocklist"
	"snip/shared/service/paging"
	"snip/shared/service/quota"
	"snip/shared/service/ratelimit"
	"snip/shared/storage/catalog"
)

// Service is safe for concurrent use.
type Service struct {
	keys    *Keys
	catalog *catalog.Catalog
	blocks  *blocklist.Blocklist
	quotas  *quota.Quotas
	limiter ratelimit.Limiter
	now     func() time.Time
	trusted *otter.Cache[netip.Addr, bool] // addresses that have shown the operator's configured key
}

// New returns the service.
func New(keys *Keys, items *catalog.Catalog, blocks *blocklist.Blocklist, quotas *quota.Quotas, limiter ratelimit.Limiter, now func() time.Time) *Service {
	return &Service{keys, items, blocks, quotas, limiter, now, otter.Must(&otter.Options[netip.Addr, bool]{MaximumSize: 1000})}
}

// CreateKey makes a key for a user, and returns its secret.
func (s *Service) CreateKey(ctx context.Context, caller access.Caller, user string, tier access.Tier) (Key, string, error) {
	if err := caller.RequireAdmin(); err != nil {
		return Key{}, "", err
	}
	return s.keys.Create(ctx, user, cmp.Or(tier, access.Standard), s.now())
}

// ListKeys returns a page of every user's keys.
func (s *Service) ListKeys(ctx context.Context, caller access.Caller, p paging.Page) ([]Key, string, error) {
	size, badPage := p.Size()
	if err := cmp.Or(caller.RequireAdmin(), badPage); err != nil {
		return nil, "", err
	}
	return s.keys.List(ctx, p.Cursor, size)
}

// RevokeKey ends a key.
func (s *Service) RevokeKey(ctx context.Context, caller access.Caller, id string) error {
	if err := cmp.Or(caller.RequireAdmin(), paging.CheckID(id)); err != nil {
		return err
	}
	return s.keys.Revoke(ctx, id)
}
