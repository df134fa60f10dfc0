package items

import (
	"cmp"
	"context"
	"io"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/storage/blob"
)

// Content returns one revision of a paste that is not locked; 0 is the current one.
func (r *Reader) Content(ctx context.Context, caller access.Caller, v Viewable, revision int) (*item.Content, error) {
	switch {
	case v.Locked():
		return nil, fault.New(fault.Forbidden, "this item is gated").WithHint("open it with POST %s", r.urls.Page(v.Item))
	case v.Kind != item.Paste:
		return nil, fault.New(fault.NotFound, "this is a link, which has no bytes")
	case v.Upload != nil:
		return nil, errPending
	case revision != 0 && revision != v.Revision && !v.CanEdit:
		return nil, caller.Deny("only those who can edit a paste can see its earlier revisions", "the item's token or an editor's key")
	}
	content, err := r.catalog.Revision(ctx, v.Item, cmp.Or(revision, v.Revision))
	if err == nil && content.Size > item.MaxTextBytes { // a smaller one is read before its response begins
		err = r.contents.CheckStored(ctx, content)
	}
	return content, err
}

// Bytes returns content of at most item.MaxTextBytes that the caller has been given. They must not change it.
func (r *Reader) Bytes(ctx context.Context, c *item.Content) ([]byte, error) {
	return r.contents.Bytes(ctx, c)
}

// Stream is Bytes for larger content.
func (r *Reader) Stream(ctx context.Context, c *item.Content) (io.ReadSeekCloser, error) {
	return r.contents.Stream(ctx, c)
}

// DownloadURL is Stream by way of a signed URL.
func (r *Reader) DownloadURL(ctx context.Context, c *item.Content, headers blob.DownloadHeaders) (string, error) {
	return r.contents.DownloadURL(ctx, c, headers)
}

// DownloadOrigins returns the origins that signed URLs lead to.
func (r *Reader) DownloadOrigins(ctx context.Context) ([]string, error) {
	return r.contents.StorageOrigins(ctx)
}
