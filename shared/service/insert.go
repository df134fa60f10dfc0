package service

import (
	"context"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/service/auth"
	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
)

// insert commits a composed item together with some other writes.
// It assumes that nothing is in the way, so that the usual create is one call to the store.
func (s *Service) insert(ctx context.Context, caller access.Caller, it *item.Item, d CreateRequest, also ...kv.Write) (created Created, err error) {
	var contentHash []byte
	if it.Content != nil {
		contentHash = it.Content.SHA256
	}
	memo, err := newMemo(caller, d, contentHash)
	if err != nil {
		return Created{}, err
	}
	if it.PasswordHash, err = s.hashPassword(ctx, caller, d.Options.Password.Value); err != nil {
		return Created{}, err
	}
	err = kv.RetryOnConflict(ctx, func() error {
		var err error
		created, err = s.tryInsert(ctx, caller, it, memo, also)
		if _, lost := kv.AsConflict(err); memo != nil && (lost || fault.Is(err, fault.Conflict)) {
			// What is in the way may be this same request's first attempt.
			if first, found, err := memo.recall(ctx, s.Catalog.Home(it).Store, s.Now()); found || err != nil {
				created = first
				return err
			}
		}
		return err
	})
	if err != nil {
		return Created{}, err
	}
	return created, nil
}

func (s *Service) tryInsert(ctx context.Context, caller access.Caller, it *item.Item, memo *memo, also []kv.Write) (Created, error) {
	now := s.Now()
	change := catalog.Change{New: it}
	var err error
	if it.Kind == item.Link && !it.Alias { // a new one at each attempt, since an import may hold any id
		if it.ID, err = s.IDs.Next(ctx); err != nil {
			return Created{}, err
		}
	}
	switch {
	case it.Alias:
		var shadow []kv.Write
		if change.Old, shadow, err = s.claimAlias(ctx, caller, it.ID); err != nil {
			return Created{}, err
		}
		also = append(shadow, also...)
	case it.Reuse:
		var existing catalog.Entry
		if existing, change.ReuseVersion, err = s.Catalog.GetReusable(ctx, it.Owner, it.URL); err != nil {
			return Created{}, err
		}
		if existing.Item != nil {
			return s.answerReused(ctx, existing.Item, memo)
		}
	}

	created := Created{Item: it}
	if sharedByAnonymous := it.Reuse && it.Owner == ""; !sharedByAnonymous {
		created.Token, it.TokenHash = auth.NewToken(it.ID, caller)
	}
	if memo != nil {
		also = append(also, memo.write(created, now))
	}
	return created, s.Catalog.Apply(ctx, change, now, also...)
}

func (s *Service) answerReused(ctx context.Context, existing *item.Item, memo *memo) (Created, error) {
	created := Created{Item: existing, Reused: true}
	if memo == nil {
		return created, nil
	}
	return created, s.regions.Local.Store.Commit(ctx, memo.write(created, s.Now()))
}

// claimAlias returns the ended item that the alias would replace, and the
// writes that keep an imported code of the same spelling from hiding it.
func (s *Service) claimAlias(ctx context.Context, caller access.Caller, alias string) (catalog.Entry, []kv.Write, error) {
	exact, folded, err := s.Catalog.GetSlots(ctx, alias)
	if err != nil {
		return catalog.Entry{}, nil, err
	}
	now := s.Now()
	for _, holder := range []catalog.Entry{exact, folded} {
		if holder.Live(now) {
			return catalog.Entry{}, nil, &fault.Error{Kind: fault.Conflict, Field: "alias", Message: "alias: it is taken; choose another"}
		}
		if !caller.CanReuseName(holder.Item) {
			return catalog.Entry{}, nil, &fault.Error{Kind: fault.Conflict, Field: "alias", Message: "alias: it is taken, and stays reserved since it was last used; choose another"}
		}
	}
	return folded, s.Catalog.FreeName(alias, exact, now), nil
}
