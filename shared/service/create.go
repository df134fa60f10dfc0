package service

import (
	"cmp"
	"context"
	"io"
	"time"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/domain/naming"
	"snip/shared/storage/kv"
)

// CreateRequest is a request to create an item.
type CreateRequest struct {
	// Options of a paste may still be added to by Body until it reports EOF, as a form's later fields are.
	Options *item.Options
	// Body is a paste's bytes, when they are not among the options. Size is its length, or -1 if unknown.
	Body io.Reader
	Size int64
	// Idempotency is zero when the caller sent no key.
	Idempotency Idempotency
}

// Created is the answer to a create.
type Created struct {
	Item   *item.Item `cbor:"1,keyasint"`
	Token  string     `cbor:"2,keyasint,omitzero"` // empty for a link that is reused or shared
	Reused bool       `cbor:"3,keyasint,omitzero"` // an existing link, which the reuse option found
}

// CreateLink makes a link.
func (s *Service) CreateLink(ctx context.Context, caller access.Caller, d CreateRequest) (Created, error) {
	return s.create(ctx, caller, item.NewLink, d, nil, func(*item.Item) ([]kv.Write, error) { return nil, nil })
}

// CreatePaste makes a paste. Its bytes are durable before the record that names them.
func (s *Service) CreatePaste(ctx context.Context, caller access.Caller, d CreateRequest) (Created, error) {
	if err := s.MayCreate(caller); err != nil {
		return Created{}, err
	}
	in, err := s.receive(ctx, caller, d)
	defer s.release(ctx, in)
	if err != nil {
		return Created{}, err
	}
	return s.create(ctx, caller, item.NewPaste, d, in, func(it *item.Item) ([]kv.Write, error) {
		if it.Encrypted {
			it.Content.Type = opaqueType
		}
		return s.place(ctx, in, it)
	})
}

// create checks, charges and commits a new item. in is nil for a link.
// prepare readies storage for an item that has been accepted, and returns what its commit must include.
func (s *Service) create(ctx context.Context, caller access.Caller, use item.Use, d CreateRequest, in *incoming, prepare func(*item.Item) ([]kv.Write, error)) (created Created, err error) {
	var content *item.Content
	var contentHash []byte
	if in != nil {
		content, contentHash = &in.content, in.content.SHA256
	}
	it, err := s.Compose(ctx, caller, use, d.Options, content)
	if err == nil {
		err = s.chargeBytes(ctx, caller, storedBytes(it))
	}
	if err != nil {
		return s.recallOr(ctx, caller, d, contentHash, err)
	}
	also, err := prepare(it)
	if err == nil {
		created, err = s.insert(ctx, caller, it, d, also...)
	}
	if created.Item != it { // refused, or answered with an earlier item
		s.refundBytes(ctx, caller, storedBytes(it))
	} else if in != nil {
		in.kept = true
	}
	return created, err
}

// MayCreate refuses a caller who may create nothing, so that a host need not read their body.
func (s *Service) MayCreate(caller access.Caller) error {
	switch {
	case caller.SignedOut: // and would never find, in their list, what they went on to make
		return fault.New(fault.Unauthenticated, "you have been signed out, because your key is no longer valid; nothing was made")
	case s.Settings.NoAnonymous:
		return cmp.Or(caller.RequireUser(), s.checkSpace())
	}
	return s.checkSpace()
}

// Compose checks the options of a new item and returns it, unsaved. content is nil for a link.
// A link without an alias has no id yet, and the password is not yet hashed into the item.
func (s *Service) Compose(ctx context.Context, caller access.Caller, use item.Use, o *item.Options, content *item.Content) (*item.Item, error) {
	return s.compose(ctx, caller, use, o, item.Item{Content: content})
}

// compose is Compose for an item that comes with its content, or with the targets that it had elsewhere.
func (s *Service) compose(ctx context.Context, caller access.Caller, use item.Use, o *item.Options, given item.Item) (*item.Item, error) {
	if err := s.MayCreate(caller); err != nil {
		return nil, err
	}
	if err := o.CheckNew(use); err != nil {
		return nil, err
	}
	now := s.Now()
	it := &item.Item{
		Kind: item.Link, UID: item.NewUID(), Created: now, Revision: 1, Owner: caller.User,
		ID: o.Alias.Value, Alias: o.Alias.HasValue(), Reuse: o.Reuse.Value,
		Content: given.Content, URL: given.URL, FallbackURL: given.FallbackURL,
	}
	if it.Content != nil {
		it.Kind, it.Content.Saved = item.Paste, now
		if !it.Alias {
			it.ID = naming.NewPasteID(s.regions.Local.Digit)
		}
	}
	if err := s.apply(ctx, it, o, now); err != nil {
		return nil, err
	}
	if caller.User == "" && (it.Private || len(it.Editors) > 0) {
		return nil, caller.Deny("only a signed-in user can make a private or shared item", "a key")
	}
	return it, s.settleLife(caller, it, o, now)
}

func (s *Service) settleLife(caller access.Caller, it *item.Item, o *item.Options, now time.Time) error {
	if o.Expires.HasValue() {
		return s.checkLife(caller, it, now)
	}
	it.Expires = s.defaultExpiry(caller, it, now)
	return it.CheckSchedule()
}
