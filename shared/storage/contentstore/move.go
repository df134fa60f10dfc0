package contentstore

import (
	"bytes"
	"context"

	"snip/shared/domain/access"
	"snip/shared/domain/item"
	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
)

// MoveToBlobs takes the bytes of every revision of a paste out of their records, and returns the paste as it then is.
// What it has moved stays moved if it fails.
func (s *Store) MoveToBlobs(ctx context.Context, actor access.Principal, e catalog.Entry) (catalog.Entry, error) {
	revisions := []item.Revision{{Number: e.Revision, Content: *e.Content}}
	for len(revisions) > 0 {
		var err error
		for _, r := range revisions {
			if r.Content.Inline == nil {
				continue
			}
			if e, err = s.moveToBlob(ctx, actor, e, r); err != nil {
				return e, err
			}
		}
		below := revisions[len(revisions)-1].Number
		if revisions, err = s.catalog.EarlierRevisions(ctx, catalog.RefOf(e.Item), below, revisionsPerRead); err != nil {
			return e, err
		}
	}
	return e, nil
}

func (s *Store) moveToBlob(ctx context.Context, actor access.Principal, e catalog.Entry, r item.Revision) (catalog.Entry, error) {
	data, err := s.Load(ctx, &r.Content)
	if err != nil {
		return e, err
	}
	in := &Incoming{store: s, Content: r.Content}
	in.Content.Inline = nil
	defer in.Release(ctx)
	if err := in.putBlob(ctx, s.catalog.HomeRegion(e.Item), bytes.NewReader(data)); err != nil {
		return e, err
	}
	// The item is rewritten even for an earlier revision, so that of two who move one only the first commits.
	change := catalog.Change{Old: e, New: new(*e.Item), ExtraWrites: []kv.Write{in.pendingBlob.Cancel()}}
	if r.Number == e.Revision {
		change.New.Content = &in.Content
	} else {
		change.ExtraWrites = append(change.ExtraWrites, catalog.PutRevision(catalog.RefOf(e.Item), item.Revision{Number: r.Number, Content: in.Content}))
	}
	moved, err := s.catalog.Commit(ctx, actor, change, s.now())
	in.Committed = err == nil
	return moved, err
}
