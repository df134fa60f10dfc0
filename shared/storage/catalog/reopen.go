package catalog

import (
	"context"
	"time"

	"snip/shared/domain/item"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

// ReopenGrant is until when a reader's nonce gets a view again that it has spent. Only the nonce's hash is stored.
type ReopenGrant struct {
	Until   time.Time
	key     kv.Key
	version kv.Version
}

// GetReopenGrant returns the grant for a nonce, whose Until is zero if there is none.
func (c *Catalog) GetReopenGrant(ctx context.Context, it *item.Item, nonce string) (g ReopenGrant, err error) {
	g.key = kv.Key{Partition: "opened#" + record.Digest(it.APIRef(), nonce)}
	g.Until, g.version, err = record.Get[time.Time](ctx, c.HomeRegion(it).Store, g.key)
	return g, err
}

// Put returns the write that stores the grant, on the condition that it is as it was read.
func (g ReopenGrant) Put() kv.Write {
	return record.Put(g.key, g.Until).If(g.version).WithExpiry(g.Until)
}
