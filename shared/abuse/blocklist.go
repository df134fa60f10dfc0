// Package abuse keeps the block lists and the reports that lead to them.
package abuse

import (
	"context"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"snip/shared/fault"
	"snip/shared/record"
	"snip/shared/region"
	"snip/shared/store"
)

// The lists are one record, so that a redirect can check them without a read of its own.
var blocksKey = store.Key{Partition: "blocks"}

// Blocks is the stored lists, each sorted. Domains are as they stand in a normalized target.
type Blocks struct {
	Domains   []string       `cbor:"1,keyasint,omitempty"`
	Addresses []netip.Prefix `cbor:"2,keyasint,omitempty"`
}

// HasTarget reports whether a normalized target is on a blocked domain or below one.
func (b *Blocks) HasTarget(url string) bool {
	if len(b.Domains) == 0 {
		return false
	}
	for host, more := hostOf(url), true; more; _, host, more = strings.Cut(host, ".") {
		if _, found := slices.BinarySearch(b.Domains, host); found {
			return true
		}
	}
	return false
}

// hostOf relies on the target being normalized. net/url would refuse some that browsers follow.
func hostOf(url string) string {
	_, rest, _ := strings.Cut(url, ":")
	host, hierarchical := strings.CutPrefix(rest, "//")
	if !hierarchical {
		return ""
	}
	if end := strings.IndexAny(host, "/?#"); end >= 0 {
		host = host[:end]
	}
	if port := strings.LastIndexByte(host, ':'); port > strings.LastIndexByte(host, ']') {
		host = host[:port]
	}
	return strings.TrimRight(host, ".")
}

// HasAddress reports whether an address is in a blocked range.
func (b *Blocks) HasAddress(address netip.Addr) bool {
	return slices.ContainsFunc(b.Addresses, func(p netip.Prefix) bool { return p.Contains(address) })
}

// Blocklist reads and changes the lists. It is safe for concurrent use.
type Blocklist struct {
	regions *region.Set
	lag     time.Duration

	mu     sync.Mutex // held while loading or changing, so that a load cannot outlive a change
	loaded atomic.Pointer[loadedBlocks]
}

type loadedBlocks struct {
	Blocks
	until time.Time
}

// NewBlocklist returns lists that are read again after lag, or longer if they are large, or, when that is zero, only after a Change.
func NewBlocklist(regions *region.Set, lag time.Duration) *Blocklist {
	return &Blocklist{regions: regions, lag: lag}
}

// Current returns the lists, which the caller must not change.
func (l *Blocklist) Current(ctx context.Context, now time.Time) (*Blocks, error) {
	if b := l.recent(now); b != nil {
		return b, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if b := l.recent(now); b != nil {
		return b, nil
	}
	records, err := l.regions.GetNearby(ctx, store.Eventual, blocksKey)
	if err != nil {
		if stale := l.loaded.Load(); stale != nil {
			return &stale.Blocks, nil // better than to fail a redirect whose link is at hand
		}
		return nil, err
	}
	blocks, err := record.Value[Blocks](records[0])
	if err != nil {
		return nil, err
	}
	// Every instance reads this one key, so the larger it is, the less often: one key serves only so many bytes a second.
	life := l.lag * time.Duration(1+len(records[0].Value)/(16<<10))
	l.loaded.Store(&loadedBlocks{blocks, now.UTC().Add(life)}) // UTC drops the monotonic reading, which a frozen function may not advance
	return &blocks, nil
}

// During is Current for a caller with a call of its own to make, so that the two take one round trip.
func (l *Blocklist) During(ctx context.Context, now time.Time, work func()) (*Blocks, error) {
	if b := l.recent(now); b != nil {
		work()
		return b, nil
	}
	var blocks *Blocks
	var reading errgroup.Group
	reading.Go(func() (err error) {
		blocks, err = l.Current(ctx, now)
		return err
	})
	work()
	err := reading.Wait()
	return blocks, err
}

func (l *Blocklist) recent(now time.Time) *Blocks {
	if b := l.loaded.Load(); b != nil && (l.lag == 0 || now.Before(b.until)) {
		return &b.Blocks
	}
	return nil
}

// Stored returns the lists with every acknowledged change.
func (l *Blocklist) Stored(ctx context.Context) (Blocks, error) {
	blocks, _, err := record.Get[Blocks](ctx, l.regions.Primary.Store, blocksKey)
	return blocks, err
}

// Change edits the lists. It sorts them and drops repeats afterwards.
func (l *Blocklist) Change(ctx context.Context, edit func(*Blocks) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.loaded.Store(nil)
	return record.Update(context.WithoutCancel(ctx), l.regions.Primary.Store, blocksKey, func(b *Blocks) error {
		if err := edit(b); err != nil {
			return err
		}
		slices.Sort(b.Domains)
		slices.SortFunc(b.Addresses, netip.Prefix.Compare)
		b.Domains, b.Addresses = slices.Compact(b.Domains), slices.Compact(b.Addresses)
		if len(record.Encode(b)) > store.MaxValueBytes {
			return fault.New(fault.TooLarge, "the block lists are full at %d KiB; remove entries, or block parent domains and wider ranges", store.MaxValueBytes>>10)
		}
		return nil
	})
}

// ParseRange reads an address or a CIDR range.
func ParseRange(text string) (netip.Prefix, error) {
	text = strings.TrimSpace(text)
	if address, err := netip.ParseAddr(text); err == nil {
		address = address.Unmap()
		return address.Prefix(address.BitLen())
	}
	prefix, err := netip.ParsePrefix(text)
	return prefix.Masked(), err
}
