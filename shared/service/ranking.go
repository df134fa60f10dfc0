package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"snip/shared/domain/access"
	"snip/shared/domain/item"
	"snip/shared/service/visits"
	"snip/shared/storage/catalog"
)

const (
	// rankingTime bounds how long one request reads an owner's list, well within a function's life.
	rankingTime  = 10 * time.Second
	rankingBatch = 1000
)

// MostVisited returns the most visited of the caller's items that pass the filter. A list too long to read
// in one request is ranked in stretches, newest first, and the cursor is then that of the next stretch.
func (s *Service) MostVisited(ctx context.Context, caller access.Caller, f Filter, p Page) ([]visits.Ranked, string, error) {
	limit, match, err := s.checkListing(caller, f, p)
	if err != nil {
		return nil, "", err
	}
	if p.Cursor == "" {
		ranked, all, err := s.Tally.MostVisited(ctx, caller.User, s.Now())
		if err != nil {
			return nil, "", err
		}
		if ranked = slices.DeleteFunc(ranked, func(r visits.Ranked) bool { return !match(r.Item) }); all || len(ranked) >= limit {
			return ranked[:min(limit, len(ranked))], "", nil
		}
	}
	return s.rankList(ctx, caller.User, p.Cursor, limit, match)
}

// rankList reads the owner's list and counts, for what the stored ranking had no room for.
func (s *Service) rankList(ctx context.Context, owner, cursor string, limit int, match func(*item.Item) bool) (ranked []visits.Ranked, next string, err error) {
	for deadline := s.Now().Add(rankingTime); ; cursor = next {
		var items []*item.Item
		if items, next, err = s.Catalog.List(ctx, owner, cursor, rankingBatch, match); err != nil {
			return nil, "", err
		}
		counts, err := s.Tally.CountsOf(ctx, items)
		if err != nil {
			return nil, "", err
		}
		for i, it := range items {
			if counts[i].Total > 0 {
				ranked = append(ranked, visits.Ranked{Entry: catalog.Entry{Item: it}, Total: counts[i].Total})
			}
		}
		slices.SortStableFunc(ranked, func(a, b visits.Ranked) int { return cmp.Compare(b.Total, a.Total) })
		if ranked = ranked[:min(limit, len(ranked))]; next == "" || !s.Now().Before(deadline) {
			return ranked, next, nil
		}
	}
}
