package service

import (
	"context"
	"time"

	"snip/shared/access"
	"snip/shared/catalog"
	"snip/shared/fault"
	"snip/shared/item"
	"snip/shared/store"
)

// A download is given time to finish at this many bytes a second.
const slowDownload = 256 << 10

var errPending = &fault.Error{Kind: fault.Conflict, Message: "the paste is still being uploaded; try again when its state is ready", RetryAfter: 2 * time.Second}

// Seen is an item, and how much of it one caller may be shown.
type Seen struct {
	catalog.Entry
	CanEdit bool // may see everything but the password
	Sealed  bool // may see only its id, kind and gates, until they Open it
}

// Look returns the item that name means, with every acknowledged change. It spends no view.
func (s *Service) Look(ctx context.Context, caller access.Caller, name string) (Seen, error) {
	if exactCache := s.tuning.Lag == 0; exactCache {
		return s.see(ctx, caller, name, s.Catalog.Find)
	}
	return s.see(ctx, caller, name, s.Catalog.FindAtHome)
}

// Glance is Look for answers that shared caches may keep: to an anonymous caller, an ungated item may be up to Lag old.
func (s *Service) Glance(ctx context.Context, caller access.Caller, name string) (Seen, error) {
	if caller.HasCredential() {
		return s.Look(ctx, caller, name)
	}
	return s.see(ctx, caller, name, s.Catalog.Find)
}

// Lag returns how old the answer of Glance may be.
func (s *Service) Lag() time.Duration { return s.tuning.Lag }

type finder func(ctx context.Context, name string, now time.Time) (catalog.Entry, error)

func (s *Service) see(ctx context.Context, caller access.Caller, name string, find finder) (Seen, error) {
	now := s.Now()
	e, err := find(ctx, name, now)
	switch {
	case err != nil:
		return Seen{}, err
	case caller.CanEdit(e.Item):
		return Seen{Entry: e, CanEdit: true}, nil
	case !e.Started(now) || e.Expired(now):
		return Seen{}, catalog.ErrNotFound
	case !caller.CanRead(e.Item):
		return Seen{}, caller.Refuse("the key of a user whom this private item names")
	}
	if e.Kind == item.Link {
		blocks, err := s.Blocks.Current(ctx, now)
		if err != nil {
			return Seen{}, err
		}
		if blocks.HasTarget(e.URL) {
			return Seen{}, catalog.ErrNotFound
		}
	}
	return Seen{Entry: e, Sealed: e.NeedsOpening()}, nil
}

// Content returns one revision of a paste that is not sealed; 0 is the current one.
func (s *Service) Content(ctx context.Context, caller access.Caller, seen Seen, revision int) (*item.Content, error) {
	switch {
	case seen.Sealed:
		return nil, fault.New(fault.Forbidden, "this item is gated; open it with POST %s", s.Settings.BaseURL+seen.PagePath())
	case seen.Kind != item.Paste:
		return nil, fault.New(fault.NotFound, "this is a link, which has no bytes")
	case seen.Upload != nil:
		return nil, errPending
	case revision == 0 || revision == seen.Revision:
		return seen.Content, nil
	case !seen.CanEdit:
		return nil, caller.Refuse("the item's token or an editor's key, since earlier revisions are private")
	}
	return s.Catalog.Revision(ctx, seen.Item, revision)
}

// Opened is an item whose gates the caller has passed.
type Opened struct {
	Seen
	Bytes []byte // of a paste of at most item.MaxTextBytes; a larger one needs DownloadURL
}

// Open passes an item's gates and spends one of its views, unless the caller can edit it.
func (s *Service) Open(ctx context.Context, caller access.Caller, name, password string) (opened Opened, err error) {
	var passed string // the hash that the password is known to match
	err = store.UntilSettled(ctx, func() error {
		seen, err := s.Look(ctx, caller, name)
		if err != nil {
			return err
		}
		if seen.Sealed && seen.PasswordHash != "" && seen.PasswordHash != passed {
			if err := s.checkPassword(ctx, caller, seen.Item, password); err != nil {
				return err
			}
			passed = seen.PasswordHash
		}
		if seen.Upload != nil {
			return errPending
		}
		opened = Opened{Seen: Seen{Entry: seen.Entry, CanEdit: seen.CanEdit}}
		// Before the view is spent, so that a failure to read costs nothing.
		if seen.Kind == item.Paste && seen.Content.Size <= item.MaxTextBytes {
			if opened.Bytes, err = s.load(ctx, seen.Content); err != nil {
				return err
			}
		}
		if seen.Sealed && seen.MaxViews > 0 {
			opened.Item, err = s.spendView(ctx, seen.Entry)
		}
		return err
	})
	if err != nil {
		return Opened{}, err
	}
	return opened, nil
}

func (s *Service) spendView(ctx context.Context, e catalog.Entry) (*item.Item, error) {
	if err := ctx.Err(); err != nil {
		return nil, err // nobody is left to be served
	}
	now := s.Now()
	spent := *e.Item
	spent.Views++
	if spent.Kind == item.Paste && spent.Content.Size > item.MaxTextBytes {
		spent.HeldUntil = now.Add(SignedURLLife + time.Duration(spent.Content.Size/slowDownload)*time.Second)
	}
	change := catalog.Change{Old: e, New: &spent}
	if spent.Views >= spent.MaxViews {
		change = catalog.Change{Old: catalog.Entry{Item: &spent, Version: e.Version}}
	}
	return &spent, s.Catalog.Apply(ctx, change, now)
}
