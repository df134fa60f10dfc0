// Package visits counts visits. The binary feeds it from memory and AWS from the CDN's logs.
// It counts bots separately and stores no address.
//
// On AWS, each log becomes a Batch for Store.CountLog. In the binary, a Counter buffers hits and
// flushes them as segments of a journal, which Store.Compact later adds to the items' counts.
package visits

import (
	"maps"
	"slices"
)

// Bounds that keep an item's counts one small record.
const (
	maxDays      = 3 * 366
	maxReferrers = 200
	// maxReferrerBytes is room for that many real hosts. Visitors pay nothing for what they make an item store.
	maxReferrerBytes = 8 << 10
	// OtherReferrers stands for the referrers that came after the list was full.
	OtherReferrers = "(other)"
)

// Counts is an item's visits. All but Bots count people only.
type Counts struct {
	Total     int64            `cbor:"1,keyasint,omitzero"`
	Bots      int64            `cbor:"2,keyasint,omitzero"`
	Days      map[string]int64 `cbor:"3,keyasint,omitempty"` // by UTC date
	Referrers map[string]int64 `cbor:"4,keyasint,omitempty"` // by host
	Countries map[string]int64 `cbor:"5,keyasint,omitempty"` // by ISO 3166 code
}

// increment is n visits to one item.
type increment struct {
	dims    *dimensions
	n       int64
	segment uint64 // of the journal; 0 when they come from a log
}

// storedCounts is an item's record of counts.
type storedCounts struct {
	Counts
	LastSegment uint64 `cbor:"6,keyasint,omitzero"` // of the journal, that these include
}

// apply adds the visits, which are in the order of their segments, and reports whether any was new.
func (c *storedCounts) apply(all []increment) (changed bool) {
	included := c.LastSegment
	for _, v := range all {
		if v.segment == 0 || v.segment > included {
			c.add(*v.dims, v.n)
			c.LastSegment, changed = max(c.LastSegment, v.segment), true
		}
	}
	return changed
}

func (c *Counts) add(d dimensions, n int64) {
	if d.Bot {
		c.Bots += n
		return
	}
	c.Total += n
	increase(&c.Days, d.Day, n)
	if len(c.Days) > maxDays {
		delete(c.Days, slices.Min(slices.Collect(maps.Keys(c.Days))))
	}
	if _, listed := c.Referrers[d.Referrer]; !listed && d.Referrer != "" && !c.hasRoomFor(d.Referrer) {
		d.Referrer = OtherReferrers
	}
	increase(&c.Referrers, d.Referrer, n)
	increase(&c.Countries, d.Country, n)
}

func (c *Counts) hasRoomFor(referrer string) bool {
	if len(c.Referrers) >= maxReferrers {
		return false
	}
	bytes := len(referrer)
	for listed := range c.Referrers {
		bytes += len(listed)
	}
	return bytes <= maxReferrerBytes
}

func increase(counts *map[string]int64, name string, n int64) {
	if name == "" {
		return
	}
	if *counts == nil {
		*counts = map[string]int64{}
	}
	(*counts)[name] += n
}
