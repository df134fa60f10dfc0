package catalog

import (
	"context"

	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

// GetReusable returns the owner's link to url that the reuse option made, if there is one.
// If not, a Change that makes it must carry the version.
func (c *Catalog) GetReusable(ctx context.Context, owner, url string) (Entry, kv.Version, error) {
	e, version, err := c.follow(ctx, reuseKey(owner, url))
	if e.Item != nil && !e.Reuse { // edited in another region a moment ago
		e = Entry{}
	}
	return e, version, err
}

// GetByUpload returns the pending paste that a blob of the local region is for, if there is one.
func (c *Catalog) GetByUpload(ctx context.Context, blob string) (Entry, error) {
	e, _, err := c.follow(ctx, uploadKey(blob))
	if e.Item != nil && e.Upload == nil {
		e = Entry{}
	}
	return e, err
}

func (c *Catalog) follow(ctx context.Context, pointer kv.Key) (Entry, kv.Version, error) {
	ref, version, err := record.Get[Ref](ctx, c.regions.Local.Store, pointer)
	if err != nil || version == 0 {
		return Entry{}, 0, err
	}
	// From the nearest replica and not at home, so that a shared link from a region that is down does not stop creates here.
	found, err := c.GetMany(ctx, []Ref{ref})
	if err != nil {
		return Entry{}, 0, err
	}
	return found[0], version, nil
}
