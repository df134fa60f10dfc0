package api

import (
	"encoding/hex"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

// Describe returns the JSON of an item that is not sealed, for one who can edit it or for anyone else.
func Describe(it *item.Item, baseURL string, canEdit bool) apitypes.Item {
	out := apitypes.Item{
		LockedItem: seal(it), ShortURL: it.ShortURL(baseURL), CreatedAt: it.Created, Revision: it.Revision,
		Starts: it.Starts, Paused: it.Paused, MaxViews: it.MaxViews, ViewsLeft: it.MaxViews - it.Views, Private: it.Private,
		URL: it.URL, Reuse: it.Reuse, Permanent: it.Permanent, ForwardQuery: it.ForwardQuery, FallbackURL: it.FallbackURL,
		Name: it.Name, Language: it.Language,
	}
	if !it.Expires.IsZero() {
		out.ExpiresAt = &it.Expires
	}
	if it.Alias {
		out.Alias = it.ID
	}
	if canEdit {
		out.Ref = it.Ref()
		out.Owner, out.Readers, out.Editors, out.Title, out.Tags = it.Owner, it.Readers, it.Editors, it.Title, it.Tags
	}
	if c := it.Content; c != nil {
		out.RawURL, out.State = out.ShortURL+"/raw", apitypes.Pending
		if out.Size = c.Size; it.Upload == nil {
			out.State, out.SHA256, out.ContentType = apitypes.Ready, hex.EncodeToString(c.SHA256), c.Type
		}
	}
	return out
}

func seal(it *item.Item) apitypes.LockedItem {
	return apitypes.LockedItem{ID: it.ID, Kind: it.Kind, Gates: it.Gates(), Encrypted: it.Encrypted}
}

func (a api) describe(it *item.Item, canEdit bool) apitypes.Item {
	return Describe(it, a.service.Settings.BaseURL, canEdit)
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
