package api

import (
	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

func (a api) describe(it *item.Item, canEdit bool) apitypes.Item {
	return apitypes.NewItem(it, it.ShortURL(a.service.Settings.BaseURL), canEdit)
}

// nextPage returns nil for no cursor, which JSON writes as null.
func nextPage(cursor string) *string {
	if cursor == "" {
		return nil
	}
	return &cursor
}

// DescribeAll describes each entry of a list.
func DescribeAll[From, To any](all []From, describe func(From) To) []To {
	out := make([]To, len(all))
	for i, v := range all {
		out[i] = describe(v)
	}
	return out
}
