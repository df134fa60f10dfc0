package service

import (
	"context"
	"time"

	"snip/shared/budget"
	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

// ReopenWindow is how long a view that was spent can be had again, by a reader whose answer was lost.
const ReopenWindow = 2 * time.Minute

const (
	minNonceLength = 22        // as long as a key's secret, since it opens the item
	slowDownload   = 256 << 10 // bytes a second at which a download is given time to finish
)

// OpenRequest is what a reader sends to pass an item's gates.
type OpenRequest struct {
	Password string
	// Nonce, unless empty, is a random secret of the reader's. Sent again within ReopenWindow, it spends no second view.
	Nonce string
}

// Opened is an item whose gates the caller has passed.
type Opened struct {
	Viewable
	Bytes    []byte    // of a paste of at most item.MaxTextBytes; a larger one needs DownloadURL
	Repeated bool      // the view was spent by an earlier request with the same nonce
	Until    time.Time // when the nonce stops opening the item; zero if it never did
}

// Open passes an item's gates and spends one of its views, unless the caller can edit it.
func (s *Service) Open(ctx context.Context, caller access.Caller, name string, o OpenRequest) (opened Opened, err error) {
	if o.Nonce != "" && len(o.Nonce) < minNonceLength {
		return Opened{}, fault.New(fault.Invalid, "nothing was opened").
			WithHint("an Idempotency-Key or nonce must be a random secret of at least %d characters", minNonceLength)
	}
	attempts := &opener{Service: s, OpenRequest: o, caller: caller}
	err = kv.RetryOnConflict(ctx, func() error {
		opened, err = attempts.try(ctx, name)
		return err
	})
	if err != nil {
		return Opened{}, err
	}
	return opened, nil
}

// opener is one request's attempts to open an item.
type opener struct {
	*Service
	OpenRequest
	caller access.Caller
	passed string // the hash that the password is known to match

	// What is stored of an earlier view with the same nonce.
	reopenUntil time.Time
	version     kv.Version
}

func (o *opener) try(ctx context.Context, name string) (Opened, error) {
	seen, err := o.see(ctx, o.caller, name, o.find)
	if err != nil {
		return Opened{}, err
	}
	opened := Opened{Viewable: Viewable{Entry: seen.Entry, CanEdit: seen.CanEdit}, Repeated: !o.reopenUntil.IsZero()}
	if seen.Locked && seen.PasswordHash != "" && seen.PasswordHash != o.passed {
		if err := o.checkPassword(ctx, o.caller, seen.Item, o.Password); err != nil {
			return Opened{}, err
		}
		o.passed = seen.PasswordHash
	}
	if seen.Kind == item.Paste {
		if err := budget.Reserve(ctx, budget.ToRender(min(seen.Content.Size, item.MaxTextBytes))); err != nil {
			return Opened{}, err
		}
	}
	// Storage is read before the view is spent, so that a failure there costs nothing.
	switch {
	case seen.Upload != nil:
		err = errPending
	case seen.Kind != item.Paste:
	case seen.Content.Size <= item.MaxTextBytes:
		opened.Bytes, err = o.load(ctx, seen.Content)
	default:
		err = o.checkStored(ctx, seen.Content)
	}
	if err == nil && seen.Locked && seen.MaxViews > 0 && !opened.Repeated {
		opened.Item, err = o.spendView(ctx, seen.Entry)
	}
	opened.Until = o.reopenUntil
	return opened, err
}

// find returns a live item, or a spent one to a reader who has paid for a view of it.
func (o *opener) find(ctx context.Context, name string, now time.Time) (catalog.Entry, error) {
	o.reopenUntil, o.version = time.Time{}, 0
	e, err := o.Catalog.ResolveLiveOrRetained(ctx, name, now)
	if err == nil && o.Nonce != "" && e.MaxViews > 0 {
		var until time.Time
		if until, o.version, err = record.Get[time.Time](ctx, o.Catalog.Home(e.Item).Store, o.nonceKey(e.Item)); now.Before(until) {
			o.reopenUntil = until
		}
	}
	if err == nil && e.ViewsExhausted() && o.reopenUntil.IsZero() {
		err = catalog.ErrNotFound
	}
	return e, err
}

func (o *opener) nonceKey(it *item.Item) kv.Key {
	return kv.Key{Partition: "opened#" + record.Digest(it.Ref(), o.Nonce)}
}

func (o *opener) spendView(ctx context.Context, e catalog.Entry) (*item.Item, error) {
	if err := ctx.Err(); err != nil {
		return nil, err // nobody is left to be served
	}
	now := o.Now()
	it, needed := *e.Item, now
	it.Views++
	var also []kv.Write
	if o.Nonce != "" {
		if needed = now.Add(ReopenWindow); outlasts(needed, it.Expires) {
			needed = it.Expires
		}
		o.reopenUntil = needed
		also = append(also, record.Put(o.nonceKey(&it), needed).If(o.version).WithExpiry(needed))
	}
	if it.Kind == item.Paste && it.Content.Size > item.MaxTextBytes {
		needed = needed.Add(SignedURLTTL + time.Duration(it.Content.Size/slowDownload)*time.Second)
	}
	if needed.After(now) {
		it.RetainUntil = later(it.RetainUntil, needed)
	}

	change := catalog.Change{Old: e, New: new(it)}
	switch {
	case it.Retained(now):
		// To an older build, which does not know of held items, it has simply expired.
		change.New.Expires, change.New.FallbackURL = now, ""
	case it.ViewsExhausted():
		change.New = nil
	}
	return &it, o.Catalog.Apply(ctx, change, now, also...)
}
