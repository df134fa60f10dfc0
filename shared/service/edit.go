package service

import (
	"context"
	"time"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
)

// AnyKind stands for a link or a paste.
const AnyKind item.Kind = ""

const ownersCredential = "the item's token or its owner's key"

// Editable returns the item with just this name, if the caller can edit it.
func (s *Service) Editable(ctx context.Context, caller access.Caller, kind item.Kind, name string) (catalog.Entry, error) {
	e, err := s.editableOrHeld(ctx, caller, kind, name)
	if err == nil && e.ViewsExhausted() {
		return catalog.Entry{}, catalog.ErrNotFound
	}
	return e, err
}

func (s *Service) editableOrHeld(ctx context.Context, caller access.Caller, kind item.Kind, name string) (catalog.Entry, error) {
	now := s.Now()
	e, err := s.Catalog.GetExact(ctx, name, now)
	switch {
	case err != nil:
		return catalog.Entry{}, err
	case kind != AnyKind && e.Kind != kind, !caller.Expects(e.Item):
		return catalog.Entry{}, catalog.ErrNotFound
	case caller.CanEdit(e.Item):
		return e, nil
	// A ref shows that the caller knows of the item, and "not found" would pass for a deletion.
	case !e.Visible(now) && caller.Ref == "", e.ViewsExhausted():
		return catalog.Entry{}, catalog.ErrNotFound
	}
	return catalog.Entry{}, caller.Deny("only its owner and its editors can manage this item", "the item's token, or the key of its owner or an editor")
}

// Edit changes the options that are given, and returns the item as it then is.
func (s *Service) Edit(ctx context.Context, caller access.Caller, kind item.Kind, name string, o *item.Options) (edited *item.Item, err error) {
	ed := &edit{Service: s, caller: caller, options: o}
	err = kv.RetryOnConflict(ctx, func() error {
		e, err := s.Editable(ctx, caller, kind, name)
		if err == nil {
			edited, err = ed.try(ctx, e)
		}
		return err
	})
	return edited, err
}

// edit is one request's attempts at a change, and the work that they need not repeat.
type edit struct {
	*Service
	caller       access.Caller
	options      *item.Options
	passwordHash string
}

func (ed *edit) try(ctx context.Context, old catalog.Entry) (*item.Item, error) {
	now := ed.Now()
	it, err := ed.applyOptions(ctx, old.Item, now)
	if err != nil {
		return nil, err
	}
	in, err := ed.revise(ctx, old.Item, it, now)
	if err != nil {
		return nil, err
	}
	if ed.options.Expires.Given || in != nil {
		if err := ed.checkLife(ed.caller, it, now); err != nil {
			return nil, err
		}
	}
	growth := it.OptionBytes() - old.OptionBytes()
	if in != nil {
		defer ed.release(ctx, in)
		growth += in.content.Size
	}
	if err := ed.chargeBytes(ctx, ed.caller, growth); err != nil {
		return nil, err
	}
	if err := ed.save(ctx, old, it, in); err != nil {
		ed.refundBytes(ctx, ed.caller, growth)
		return nil, err
	}
	return it, nil
}

// save commits an edit. in is nil unless it brings new bytes.
func (ed *edit) save(ctx context.Context, old catalog.Entry, it *item.Item, in *incoming) (err error) {
	if old.Kind == item.Paste && !ed.mayKeepInRecord(it) && (ed.options.MaxViews.Given || old.Content.Inline != nil) {
		if old, err = ed.moveToBlobs(ctx, old); err != nil {
			return err
		}
	}
	if in == nil {
		it.Content = old.Content
		return ed.Catalog.Apply(ctx, catalog.Change{Old: old, New: it}, ed.Now())
	}
	keep, err := ed.place(ctx, in, it)
	if err != nil {
		return err
	}
	err = ed.Catalog.Apply(ctx, catalog.Change{Old: old, New: it}, ed.Now(), keep...)
	in.kept = err == nil
	return err
}

func (ed *edit) applyOptions(ctx context.Context, old *item.Item, now time.Time) (*item.Item, error) {
	o, use := ed.options, item.EditPaste
	if old.Kind == item.Link {
		use = item.EditLink
	}
	if err := o.CheckFor(use); err != nil {
		return nil, err
	}
	it := *old
	it.Reuse = false
	if err := ed.apply(ctx, &it, o, now); err != nil {
		return nil, err
	}
	switch {
	case !ed.caller.CanAdminister(old) && o.NeedsOwner(old, &it):
		return nil, ed.caller.Deny("only its owner can change how long this item lives, or who has access to it", ownersCredential)
	case item.Reshared(old, &it) && old.Owner == "":
		return nil, fault.InField("private", "only an item that was made by a signed-in user can be private or shared")
	case !it.Live(now):
		return nil, fault.InField("fallback_url", "the link has expired, and would end without it; give a new expiry too, or delete the link")
	}
	if o.Password.Given {
		if ed.passwordHash == "" {
			var err error
			if ed.passwordHash, err = ed.hashPassword(ctx, ed.caller, o.Password.Value); err != nil {
				return nil, err
			}
		}
		it.PasswordHash = ed.passwordHash
	}
	return &it, nil
}
