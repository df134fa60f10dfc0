package service

import (
	"bytes"
	"context"

	"snip/shared/domain/item"
	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
)

// mayKeepInRecord reports whether a paste's bytes may be stored with it, which they may not where backups would outlive its last view.
func (s *Service) mayKeepInRecord(it *item.Item) bool {
	return it.MaxViews == 0 || !s.tuning.RecordsLinger
}

// moveToBlobs takes the bytes of every revision of a paste out of their records, and returns the paste as it then is.
// What it has moved stays moved if it fails.
func (s *Service) moveToBlobs(ctx context.Context, e catalog.Entry) (catalog.Entry, error) {
	revisions := []item.Revision{{Number: e.Revision, Content: *e.Content}}
	for len(revisions) > 0 {
		var err error
		for _, r := range revisions {
			if r.Content.Inline == nil {
				continue
			}
			if e, err = s.moveToBlob(ctx, e, r); err != nil {
				return e, err
			}
		}
		below := revisions[len(revisions)-1].Number
		if revisions, err = s.Catalog.EarlierRevisions(ctx, catalog.RefOf(e.Item), below, revisionsPerRead); err != nil {
			return e, err
		}
	}
	return e, nil
}

func (s *Service) moveToBlob(ctx context.Context, e catalog.Entry, r item.Revision) (catalog.Entry, error) {
	data, err := s.load(ctx, &r.Content)
	if err != nil {
		return e, err
	}
	in, home := &incoming{content: r.Content}, s.Catalog.Home(e.Item)
	in.content.Inline = nil
	defer s.release(ctx, in)
	if err := s.putBlob(ctx, in, home, bytes.NewReader(data)); err != nil {
		return e, err
	}

	// The item is rewritten even for an earlier revision, so that of two who move one only the first commits.
	it, also := *e.Item, []kv.Write{in.staged.Keep()}
	if r.Number == it.Revision {
		it.Content = &in.content
	} else {
		also = append(also, catalog.PutRevision(catalog.RefOf(&it), item.Revision{Number: r.Number, Content: in.content}))
	}
	writes := s.Catalog.Writes(catalog.Change{Old: e, New: &it}, s.Now())
	err = s.Catalog.Commit(ctx, home, append(writes, also...)...)
	in.kept = err == nil
	return catalog.Entry{Item: &it, Version: writes[0].Version}, err
}
