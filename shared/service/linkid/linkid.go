// Package linkid issues link ids: a counter for each region, leased in ranges, passed
// through a keyed permutation so that ids show no sequence, and written in base58.
package linkid

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"snip/shared/domain/naming"
	"snip/shared/storage/record"
	"snip/shared/storage/region"
)

// A lease starts small, since whatever a process leaves unused is lost,
// and doubles, so that a busy process seldom writes the counter.
const (
	firstLease   = 64
	largestLease = 1 << 16
)

const keyBytes = 16

// Generator issues ids whose home is one region. It is safe for concurrent use.
type Generator struct {
	region *region.Region

	mu          sync.Mutex
	permutation *permutation
	next, end   uint64
	leaseSize   uint64
}

// New returns a generator, which reads nothing until it is first used.
func New(r *region.Region) *Generator {
	return &Generator{region: r, leaseSize: firstLease}
}

// Next returns an id that no generator on this store has returned before.
func (g *Generator) Next(ctx context.Context) (string, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for {
		if g.next == g.end {
			if err := g.lease(ctx); err != nil {
				return "", err
			}
		}
		id := format(g.region.Digit, g.permutation.apply(g.next))
		g.next++
		if naming.IsGenerated(id) { // an id in one letter case could be an alias
			return id, nil
		}
	}
}

func (g *Generator) lease(ctx context.Context) error {
	var leased Counter
	err := record.Update(ctx, g.region.Store, counterKey(g.region.Digit), func(c *Counter) error {
		if c.Key == nil {
			c.Key, c.Began = make([]byte, keyBytes), time.Now().UTC()
			rand.Read(c.Key)
		}
		if c.Next += g.leaseSize; c.Next > space {
			return errors.New("this region has issued every link id")
		}
		leased = *c
		return nil
	})
	if err != nil {
		return err
	}
	if g.permutation, err = newPermutation(leased.Key); err != nil {
		return err
	}
	g.next, g.end = leased.Next-g.leaseSize, leased.Next
	g.leaseSize = min(2*g.leaseSize, largestLease)
	return nil
}

func format(digit int, n uint64) string {
	id := [naming.LinkLength]byte{byte('0' + digit)}
	for i := len(id) - 1; i > 0; i-- {
		id[i] = naming.Base58[n%58]
		n /= 58
	}
	return string(id[:])
}
