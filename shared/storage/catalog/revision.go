package catalog

import (
	"context"

	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

// PutRevision returns the write that files an earlier revision of a paste.
func PutRevision(ref Ref, r item.Revision) kv.Write {
	return record.Put(ref.revisionKey(r.Number), r)
}

// Revision returns the content that a paste had, or has, at a revision.
func (c *Catalog) Revision(ctx context.Context, it *item.Item, number int) (*item.Content, error) {
	if number == it.Revision {
		return it.Content, nil
	}
	r, version, err := record.Get[item.Revision](ctx, c.HomeRegion(it).Store, RefOf(it).revisionKey(number))
	if err == nil && version == 0 {
		err = fault.New(fault.NotFound, "there is no revision %d; the latest is %d", number, it.Revision)
	}
	return &r.Content, err
}

// EarlierRevisions returns up to limit of the filed revisions below a number, newest first.
// The current revision is not among them: it is in the item.
func (c *Catalog) EarlierRevisions(ctx context.Context, ref Ref, below, limit int) ([]item.Revision, error) {
	first := ref.revisionKey(0)
	revisions, _, err := record.Page[item.Revision](ctx, c.HomeRegionOf(ref).Store, kv.Query{
		Partition: first.Partition, After: first.Sort, Before: ref.revisionKey(below).Sort, Descending: true, Limit: limit,
	})
	return revisions, err
}

// DeleteRevisions removes the records of revisions whose blobs are gone.
func (c *Catalog) DeleteRevisions(ctx context.Context, ref Ref, revisions []item.Revision) error {
	writes := make([]kv.Write, len(revisions))
	for i, r := range revisions {
		writes[i] = kv.Delete(ref.revisionKey(r.Number))
	}
	return c.HomeRegionOf(ref).Store.Commit(ctx, writes...)
}
