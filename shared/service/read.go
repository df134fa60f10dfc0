package service

import (
	"cmp"
	"context"
	"time"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/storage/catalog"
)

var errPending = &fault.Error{Kind: fault.Conflict, Message: "the paste is still being uploaded", Hint: "try again when its state is ready", RetryAfter: 2 * time.Second}

// Viewable is an item, and how much of it one caller may be shown.
type Viewable struct {
	catalog.Entry
	CanEdit bool // may see everything but the password
	Locked  bool // may see only its id, kind and gates, until they Open it
}

// Get returns the item that name means, with every acknowledged change. It spends no view.
func (s *Service) Get(ctx context.Context, caller access.Caller, name string) (Viewable, error) {
	if exactCache := s.tuning.Lag == 0; exactCache {
		return s.see(ctx, caller, name, s.Catalog.ResolveCached)
	}
	return s.see(ctx, caller, name, s.Catalog.Resolve)
}

// GetCached is Look for answers that shared caches may keep: to an anonymous caller, an ungated item may be up to Lag old.
func (s *Service) GetCached(ctx context.Context, caller access.Caller, name string) (Viewable, error) {
	if caller.HasCredential() {
		return s.Get(ctx, caller, name)
	}
	return s.see(ctx, caller, name, s.Catalog.ResolveCached)
}

// Lag returns how old the answer of Glance may be.
func (s *Service) Lag() time.Duration { return s.tuning.Lag }

type finder func(ctx context.Context, name string, now time.Time) (catalog.Entry, error)

func (s *Service) see(ctx context.Context, caller access.Caller, name string, find finder) (Viewable, error) {
	now := s.Now()
	e, err := find(ctx, name, now)
	switch {
	case err != nil:
		return Viewable{}, err
	case !caller.Expects(e.Item):
		return Viewable{}, catalog.ErrNotFound
	case caller.CanEdit(e.Item):
		return Viewable{Entry: e, CanEdit: true}, nil
	case !e.Visible(now) || e.Expired(now) && !e.ViewsExhausted():
		return Viewable{}, catalog.ErrNotFound
	case !caller.CanRead(e.Item):
		return Viewable{}, caller.Deny("this item is private, so only the people whom it names can open it", "the key of one of them")
	}
	if e.Kind == item.Link {
		if blocked, err := s.Blocks.HasTarget(ctx, e.URL, now); blocked || err != nil {
			return Viewable{}, cmp.Or(err, catalog.ErrNotFound)
		}
	}
	return Viewable{Entry: e, Locked: e.NeedsOpening()}, nil
}

// Content returns one revision of a paste that is not sealed; 0 is the current one.
func (s *Service) Content(ctx context.Context, caller access.Caller, seen Viewable, revision int) (*item.Content, error) {
	switch {
	case seen.Locked:
		return nil, fault.New(fault.Forbidden, "this item is gated").WithHint("open it with POST %s", s.Settings.BaseURL+seen.PagePath())
	case seen.Kind != item.Paste:
		return nil, fault.New(fault.NotFound, "this is a link, which has no bytes")
	case seen.Upload != nil:
		return nil, errPending
	case revision != 0 && revision != seen.Revision && !seen.CanEdit:
		return nil, caller.Deny("only those who can edit a paste can see its earlier revisions", "the item's token or an editor's key")
	}
	content, err := s.Catalog.Revision(ctx, seen.Item, cmp.Or(revision, seen.Revision))
	if err == nil && content.Size > item.MaxTextBytes { // a smaller one is read before its answer begins
		err = s.checkStored(ctx, content)
	}
	return content, err
}
