package apitypes

import (
	"encoding/hex"

	"snip/shared/domain/item"
)

// NewItem returns the JSON of an item that is not locked, for one who can edit it or for anyone else.
func NewItem(it *item.Item, shortURL string, canEdit bool) Item {
	out := Item{
		LockedItem: NewLockedItem(it), ShortURL: shortURL, CreatedAt: it.Created, Revision: it.Revision,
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
		out.RawURL, out.State = out.ShortURL+"/raw", Pending
		if out.Size = c.Size; it.Upload == nil {
			out.State, out.SHA256, out.ContentType = Ready, hex.EncodeToString(c.SHA256), c.Type
		}
	}
	return out
}

// NewLockedItem returns the JSON of a gated item that has not been opened.
func NewLockedItem(it *item.Item) LockedItem {
	return LockedItem{ID: it.ID, Kind: it.Kind, Gates: it.Gates(), Encrypted: it.Encrypted}
}

// NewSavedItem returns an item as an archive holds it.
func NewSavedItem(it *item.Item) *SavedItem {
	return &SavedItem{
		ID: it.ID, Alias: it.Alias, Kind: it.Kind, Created: it.Created, Revision: it.Revision, Owner: it.Owner,
		TokenHash: it.TokenHash, Retired: it.Tombstone, Expires: it.Expires, Starts: it.Starts, MaxViews: it.MaxViews, Views: it.Views,
		PasswordHash: it.PasswordHash, Private: it.Private, Readers: it.Readers, Editors: it.Editors, Title: it.Title, Tags: it.Tags,
		URL: it.URL, Reuse: it.Reuse, Permanent: it.Permanent, ForwardQuery: it.ForwardQuery, FallbackURL: it.FallbackURL,
		Name: it.Name, Language: it.Language, Encrypted: it.Encrypted, LargestEarlier: it.LargestEarlier, Paused: it.Paused,
	}
}

// Item returns the item that was saved.
func (it *SavedItem) Item() *item.Item {
	return &item.Item{
		ID: it.ID, Alias: it.Alias, Kind: it.Kind, Created: it.Created, Revision: it.Revision, Owner: it.Owner,
		TokenHash: it.TokenHash, Tombstone: it.Retired, Expires: it.Expires, Starts: it.Starts, MaxViews: it.MaxViews, Views: it.Views,
		PasswordHash: it.PasswordHash, Private: it.Private, Readers: it.Readers, Editors: it.Editors, Title: it.Title, Tags: it.Tags,
		URL: it.URL, Reuse: it.Reuse, Permanent: it.Permanent, ForwardQuery: it.ForwardQuery, FallbackURL: it.FallbackURL,
		Name: it.Name, Language: it.Language, Encrypted: it.Encrypted, LargestEarlier: it.LargestEarlier, Paused: it.Paused,
	}
}
