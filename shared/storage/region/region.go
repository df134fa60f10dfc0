// Package region decides which replica of the store an operation goes to.
//
// Global tables check conditions locally and resolve conflicts by last writer, so everything
// that is written on a condition has one home region. The binary is a set of one.
package region

import (
	"context"

	"snip/shared/domain/fault"
	"snip/shared/domain/naming"
	"snip/shared/storage/blob"
	"snip/shared/storage/kv"
)

// PrimaryDigit belongs to the region that is home to aliases, keys and block lists.
const PrimaryDigit = 1

// Region is one replica of the store, and the blobs that are kept beside it.
type Region struct {
	Digit int // 1 to 9; leads the ids that are generated here
	Store kv.Store
	Blobs blob.Store // nil in a function that never touches bytes
}

// Set is every region, as seen from one of them.
type Set struct {
	Local   *Region
	Primary *Region
	all     []*Region
}

// NewSet returns the regions as seen from the one with the local digit.
// That one and the primary must be among them.
func NewSet(local int, all ...*Region) *Set {
	s := &Set{all: all}
	s.Local, s.Primary = s.ByDigit(local), s.ByDigit(PrimaryDigit)
	return s
}

// Single returns the set of a service that has one region.
func Single(records kv.Store, blobs blob.Store) *Set {
	return NewSet(PrimaryDigit, &Region{Digit: PrimaryDigit, Store: records, Blobs: blobs})
}

// All returns every region.
func (s *Set) All() []*Region { return s.all }

// ByDigit returns the region with that digit, or nil.
func (s *Set) ByDigit(digit int) *Region {
	for _, r := range s.all {
		if r.Digit == digit {
			return r
		}
	}
	return nil
}

// Home returns the region that takes every write for the item with this name.
func (s *Set) Home(name string) *Region {
	if naming.IsGenerated(name) {
		if r := s.ByDigit(int(name[0] - '0')); r != nil {
			return r
		}
	}
	return s.Primary
}

// GetNearest reads from the local replica or, while that is unavailable, from another.
func (s *Set) GetNearest(ctx context.Context, read kv.Consistency, keys ...kv.Key) ([]kv.Record, error) {
	records, err := s.Local.Store.Get(ctx, read, keys...)
	for _, other := range s.all {
		if other != s.Local && fault.Is(err, fault.Unavailable) {
			records, err = other.Store.Get(ctx, read, keys...)
		}
	}
	return records, err
}
