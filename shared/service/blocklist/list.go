package blocklist

import (
	"context"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

// maxPageBytes of entries fit a function's response, and a line of an archive.
const maxPageBytes = 1 << 20

// Query selects a page of the lists.
type Query struct {
	Containing string // part of an entry
	After      string // the Next of the page before
	Limit      int    // 0 for as many as fit
}

// Page is some entries in order, domains first.
type Page struct {
	Blocks
	Total int    // of entries that match, on all pages
	Next  string // empty on the last page
}

// List returns a page of the lists, with every acknowledged change. It reads all of them.
func (l *Blocklist) List(ctx context.Context, q Query) (Page, error) {
	all, err := l.readAll(ctx)
	if err != nil {
		return Page{}, err
	}
	all.Domains = slices.DeleteFunc(all.Domains, func(d string) bool { return !strings.Contains(d, q.Containing) })
	all.Addresses = slices.DeleteFunc(all.Addresses, func(p netip.Prefix) bool { return !strings.Contains(p.String(), q.Containing) })
	total := all.Len()

	if after, err := netip.ParsePrefix(q.After); err == nil {
		all = Blocks{Addresses: slices.DeleteFunc(all.Addresses, func(p netip.Prefix) bool { return p.Compare(after) <= 0 })}
	} else {
		all.Domains = slices.DeleteFunc(all.Domains, func(d string) bool { return d <= q.After })
	}
	all = all.Sorted()

	entries, size := all.Strings(), 0
	for i, entry := range entries {
		if size += len(entry); size > maxPageBytes || q.Limit > 0 && i == q.Limit {
			domains := min(i, len(all.Domains))
			return Page{Blocks{all.Domains[:domains], all.Addresses[:i-domains]}, total, entries[i-1]}, nil
		}
	}
	return Page{Blocks: all, Total: total}, nil
}

// readAll reads the root first, so that an entry on its way to a shard is met twice rather than missed.
func (l *Blocklist) readAll(ctx context.Context) (Blocks, error) {
	primary := l.regions.Primary.Store
	r, _, err := record.Get[root](ctx, primary, rootKey)
	if err != nil {
		return Blocks{}, err
	}
	shards, err := readShards(ctx, primary.Get, kv.Strong, slices.Collect(maps.Keys(r.Shards)))
	for _, s := range shards {
		r.Append(s.Blocks)
	}
	return r.Blocks, err
}
