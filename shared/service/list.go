package service

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/domain/naming"
	"snip/shared/service/visits"
	"snip/shared/storage/catalog"
)

// Sizes of a page of any list.
const (
	DefaultPageSize = 50
	MaxPageSize     = 200
)

// Page selects part of a list. The zero value is its start.
type Page struct {
	Cursor string
	Limit  int
}

func (p Page) check() (limit int, err error) {
	if p.Limit < 0 || p.Limit > MaxPageSize {
		return 0, fault.InField("limit", "it must be between 1 and %d", MaxPageSize)
	}
	if !plainID(p.Cursor) {
		return 0, errCursor
	}
	return cmp.Or(p.Limit, DefaultPageSize), nil
}

// plainID reports whether text could be the id of a key or a report, or a cursor.
func plainID(text string) bool {
	return len(text) <= 64 && strings.Trim(text, "0-"+naming.Base58) == ""
}

var errCursor = fault.InField("cursor", "it is not the value of next from an earlier page")

// Filter narrows a list of items. The zero value passes all.
type Filter struct {
	Kind  item.Kind
	Tag   string
	Words string // each must be in the id, title, target, file name or tags, in any letter case
}

func (f Filter) matcher(now time.Time) (func(*item.Item) bool, error) {
	if f.Kind != AnyKind && f.Kind != item.Link && f.Kind != item.Paste {
		return nil, fault.InField("kind", "%.40q is neither link nor paste", f.Kind)
	}
	tag, words := naming.Fold(strings.TrimSpace(f.Tag)), strings.Fields(naming.Fold(f.Words))
	return func(it *item.Item) bool {
		if !it.Live(now) || f.Kind != AnyKind && it.Kind != f.Kind ||
			tag != "" && !slices.ContainsFunc(it.Tags, func(t string) bool { return naming.Fold(t) == tag }) {
			return false
		}
		if len(words) == 0 {
			return true
		}
		text := naming.Fold(it.ID + " " + it.Title + " " + it.URL + " " + it.Name + " " + strings.Join(it.Tags, " "))
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}, nil
}

// List returns summaries of the caller's items, newest first, and the cursor of the next page.
func (s *Service) List(ctx context.Context, caller access.Caller, f Filter, p Page) ([]*item.Item, string, error) {
	limit, match, err := s.checkListing(caller, f, p)
	if err != nil {
		return nil, "", err
	}
	return s.Catalog.List(ctx, caller.User, p.Cursor, limit, match)
}

func (s *Service) checkListing(caller access.Caller, f Filter, p Page) (limit int, match func(*item.Item) bool, err error) {
	limit, badPage := p.check()
	match, badFilter := f.matcher(s.Now())
	if p.Cursor != "" && !catalog.IsListCursor(p.Cursor) {
		badPage = errCursor
	}
	return limit, match, cmp.Or(caller.RequireUser(), badPage, badFilter)
}

// Visits returns an item's counts.
func (s *Service) Visits(ctx context.Context, caller access.Caller, name string) (visits.Counts, error) {
	e, err := s.Editable(ctx, caller, AnyKind, name)
	if err != nil {
		return visits.Counts{}, err
	}
	return s.Tally.Counts(ctx, e)
}

// History is one page of a paste's revisions, newest first.
type History struct {
	Item      *item.Item
	Revisions []item.Revision
	Next      string
}

// Revisions returns a page of a paste's history.
func (s *Service) Revisions(ctx context.Context, caller access.Caller, name string, p Page) (History, error) {
	e, err := s.Editable(ctx, caller, item.Paste, name)
	limit, badPage := p.check()
	if err := cmp.Or(err, badPage); err != nil {
		return History{}, err
	}
	h, below := History{Item: e.Item}, e.Revision
	if p.Cursor == "" {
		h.Revisions = []item.Revision{{Number: e.Revision, Content: *e.Content}}
	} else if below, err = strconv.Atoi(p.Cursor); err != nil || below < 2 || below > e.Revision {
		return History{}, errCursor
	}
	if room := limit - len(h.Revisions); room > 0 && below > 1 {
		earlier, err := s.Catalog.EarlierRevisions(ctx, catalog.RefOf(e.Item), below, room)
		if err != nil {
			return History{}, err
		}
		h.Revisions = append(h.Revisions, earlier...)
	}
	if len(h.Revisions) == limit && h.Revisions[limit-1].Number > 1 {
		h.Next = strconv.Itoa(h.Revisions[limit-1].Number)
	}
	return h, nil
}
