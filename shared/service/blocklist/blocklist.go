package blocklist

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"snip/shared/storage/kv"
	"snip/shared/storage/record"
	"snip/shared/storage/region"
)

// Blocklist reads and changes the lists. It is safe for concurrent use.
type Blocklist struct {
	regions *region.Set
	ttl     time.Duration

	mu     sync.Mutex // held while loading, so that a load cannot outlive a change
	loaded atomic.Pointer[Snapshot]
	stale  atomic.Bool // this process has made a change since the load
}

// New returns lists that are read again after ttl or, when that is zero, only after a change of its own.
func New(regions *region.Set, ttl time.Duration) *Blocklist {
	return &Blocklist{regions: regions, ttl: ttl}
}

// Current returns the lists, to check against.
func (l *Blocklist) Current(ctx context.Context, now time.Time) (*Snapshot, error) {
	if s := l.recent(now); s != nil {
		return s, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if s := l.recent(now); s != nil {
		return s, nil
	}
	previous := l.loaded.Load()
	records, err := l.regions.GetNearest(ctx, kv.Eventual, rootKey)
	if err != nil {
		if previous != nil && !l.stale.Load() {
			return previous, nil // better than to fail a redirect whose link is at hand
		}
		return nil, err
	}
	// Until its next change, a long list may still be whole in the root. One key serves only so many bytes a second.
	ttl := l.ttl * time.Duration(1+len(records[0].Value)/maxInlineBytes)
	s := &Snapshot{regions: l.regions, until: now.UTC().Add(ttl)} // UTC drops the monotonic reading, which a frozen function may not advance
	if s.root, err = record.Value[root](records[0]); err != nil {
		return nil, err
	}
	if previous != nil {
		s.keepUnchangedShards(previous)
	}
	l.loaded.Store(s)
	l.stale.Store(false)
	return s, nil
}

// HasTarget checks one target against the current lists.
func (l *Blocklist) HasTarget(ctx context.Context, url string, now time.Time) (bool, error) {
	s, err := l.Current(ctx, now)
	if err != nil {
		return false, err
	}
	return s.HasTarget(ctx, url)
}

// CurrentWhile is Current for a caller with a call of its own to make, so that the two take one round trip.
func (l *Blocklist) CurrentWhile(ctx context.Context, now time.Time, work func()) (*Snapshot, error) {
	if s := l.recent(now); s != nil {
		work()
		return s, nil
	}
	var s *Snapshot
	var reading errgroup.Group
	reading.Go(func() (err error) {
		s, err = l.Current(ctx, now)
		return err
	})
	work()
	err := reading.Wait()
	return s, err
}

func (l *Blocklist) recent(now time.Time) *Snapshot {
	if l.stale.Load() {
		return nil
	}
	if s := l.loaded.Load(); s != nil && (l.ttl == 0 || now.Before(s.until)) {
		return s
	}
	return nil
}

func (l *Blocklist) invalidate() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stale.Store(true)
}

// Snapshot is the lists as they were at one read of their root. It reads each shard when a check first needs it.
type Snapshot struct {
	regions *region.Set
	root    root
	until   time.Time
	shards  [shardCount]atomic.Pointer[shard]
}

// keepUnchangedShards also drops any that came from a replica that was behind the root.
func (s *Snapshot) keepUnchangedShards(previous *Snapshot) {
	for id, version := range s.root.Shards {
		if cached := previous.shards[id].Load(); cached != nil && cached.version == version {
			s.shards[id].Store(cached)
		}
	}
}

// HasTarget reports whether a normalized target is on a blocked domain, below one, or at an address that is blocked singly.
// A range says who may not write, and may well hold hosts that others link to.
func (s *Snapshot) HasTarget(ctx context.Context, url string) (bool, error) {
	if s.root.count() == 0 {
		return false, nil
	}
	host := hostOf(url)
	if address, ok := addressOf(host); ok {
		single := netip.PrefixFrom(address, address.BitLen())
		id := shardOfRange(single)
		if err := s.load(ctx, s.appendIfMissing(nil, id)); err != nil {
			return false, err
		}
		if s.root.hasRange(single) || s.shard(id).hasRange(single) {
			return true, nil
		}
	}
	var missing []shardID
	for domain := range domainsOf(host) {
		missing = s.appendIfMissing(missing, shardOfDomain(domain))
	}
	if err := s.load(ctx, missing); err != nil {
		return false, err
	}
	for domain := range domainsOf(host) {
		if s.root.hasDomain(domain) || s.shard(shardOfDomain(domain)).hasDomain(domain) {
			return true, nil
		}
	}
	return false, nil
}

// HasAddress reports whether an address is in a blocked range.
func (s *Snapshot) HasAddress(ctx context.Context, address netip.Addr) (bool, error) {
	own := shardOfRange(netip.PrefixFrom(address, address.BitLen()))
	if err := s.load(ctx, s.appendIfMissing(s.appendIfMissing(nil, own), wideShard)); err != nil {
		return false, err
	}
	return s.root.hasAddress(address) || s.shard(own).hasAddress(address) || s.shard(wideShard).hasAddress(address), nil
}

func (s *Snapshot) appendIfMissing(missing []shardID, id shardID) []shardID {
	if s.shards[id].Load() == nil && s.root.Shards[id] != 0 && !slices.Contains(missing, id) {
		return append(missing, id)
	}
	return missing
}

func (s *Snapshot) load(ctx context.Context, missing []shardID) error {
	if len(missing) == 0 {
		return nil
	}
	shards, err := readShards(ctx, s.regions.GetNearest, kv.Eventual, missing)
	for i, read := range shards {
		s.shards[missing[i]].Store(&read)
	}
	return err
}

func (s *Snapshot) shard(id shardID) Blocks {
	if cached := s.shards[id].Load(); cached != nil {
		return cached.Blocks
	}
	return Blocks{}
}
