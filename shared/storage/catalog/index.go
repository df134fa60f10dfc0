package catalog

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"snip/shared/domain/item"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

const (
	largestIndexRead = 1000
	// searchBudget bounds the entries that one List reads, however few of them match.
	searchBudget = 20_000
)

func (c *Catalog) indexKey(it *item.Item) kv.Key {
	return kv.Key{
		Partition: indexName(it.Owner, shardOf(it.UID, c.config.IndexShards)),
		// An imported link may be dated at or before the epoch.
		Sort: sortable(uint64(max(it.Created.UnixMicro(), 0)), it.UID),
	}
}

func indexName(owner string, shard int) string { return "owner#" + owner + "#" + strconv.Itoa(shard) }

// List returns summaries of up to limit of an owner's items that match, newest first, and
// the cursor of the next page. A search of a long list may return fewer, or none, with a cursor.
func (c *Catalog) List(ctx context.Context, owner, cursor string, limit int, match func(*item.Item) bool) (items []*item.Item, next string, err error) {
	for size, seen := limit+1, 0; seen < searchBudget; size = min(4*size, largestIndexRead) {
		records, err := c.readIndex(ctx, owner, cursor, size)
		if err != nil {
			return nil, "", err
		}
		for _, r := range records {
			it, err := record.Value[*item.Item](r)
			if err != nil {
				return nil, "", err
			}
			if match(it) {
				if len(items) == limit {
					return items, cursor, nil
				}
				items = append(items, it)
			}
			cursor = r.Key.Sort
		}
		if len(records) < size {
			return items, "", nil
		}
		seen += size
	}
	return items, cursor, nil
}

// readIndex returns the newest entries before the cursor, from all shards.
func (c *Catalog) readIndex(ctx context.Context, owner, cursor string, limit int) ([]kv.Record, error) {
	shards := make([][]kv.Record, c.config.IndexShards)
	var group errgroup.Group
	for shard := range shards {
		group.Go(func() (err error) {
			shards[shard], err = c.regions.Local.Store.Query(ctx, kv.Query{
				Partition: indexName(owner, shard), Before: cursor, Descending: true, Limit: limit,
			})
			return err
		})
	}
	err := group.Wait()
	records := slices.Concat(shards...)
	slices.SortFunc(records, func(a, b kv.Record) int { return strings.Compare(b.Key.Sort, a.Key.Sort) })
	return records[:min(limit, len(records))], err
}

// IsListCursor reports whether List could have returned the cursor.
func IsListCursor(cursor string) bool {
	return len(cursor) == len(sortable(0, 0)) && strings.Trim(cursor, "0123456789abcdef") == ""
}
