package items

import (
	"cmp"
	"context"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
)

// Content returns one revision of a paste that is not locked; 0 is the current one.
func (r *Reader) Content(ctx context.Context, caller access.Caller, v Viewable, revision int) (*item.Content, error) {
	switch {
	case v.Locked():
		return nil, fault.New(fault.Forbidden, "this item is gated").WithHint("open it with POST %s", r.cfg.URLs.Page(v.Item))
	case v.Kind != item.Paste:
		return nil, fault.New(fault.NotFound, "this is a link, which has no bytes")
	case v.Upload != nil:
		return nil, errPending
	case revision != 0 && revision != v.Revision && !v.CanEdit:
		return nil, caller.Deny("only those who can edit a paste can see its earlier revisions", "the item's token or an editor's key")
	}
	content, err := r.cfg.Catalog.Revision(ctx, v.Item, cmp.Or(revision, v.Revision))
	if err == nil && content.Size > item.MaxTextBytes { // a smaller one is read before its response begins
		err = r.cfg.Contents.CheckStored(ctx, content)
	}
	return content, err
}
