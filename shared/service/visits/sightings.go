package visits

import (
	"time"

	"snip/shared/storage/catalog"
)

// sightings is the visits since the last flush. It keeps no item, which would cost the collector its marking.
type sightings struct {
	visitors map[Visitor]int  // numbers them
	index    map[sighting]int // into lines
	lines    []line           // with the number of a visitor as their Origin
	total    int
}

type sighting struct {
	incarnation uint64
	visitor     int
}

func newSightings(lines int) *sightings {
	return &sightings{visitors: map[Visitor]int{}, index: make(map[sighting]int, lines), lines: make([]line, 0, lines)}
}

func (s *sightings) add(e catalog.Entry, v Visitor) {
	visitor, known := s.visitors[v]
	if !known {
		visitor = len(s.visitors)
		s.visitors[v] = visitor
	}
	i, known := s.index[sighting{e.UID, visitor}]
	if !known {
		i = len(s.lines)
		s.index[sighting{e.UID, visitor}] = i
		s.lines = append(s.lines, line{Incarnation: e.UID, ID: e.ID, Alias: e.Alias, Version: e.Version, Owner: e.Owner, Origin: visitor})
	}
	s.lines[i].N++
	s.total++
}

// pages returns the visits as the pages that follow the one with the given number.
func (s *sightings) pages(after uint64, now time.Time) (pages []*page) {
	origins := make([]origin, len(s.visitors))
	for v, number := range s.visitors {
		origins[number] = v.origin(now)
	}
	lines := s.lines
	if len(origins) > maxReferrers { // fewer take little room however they are stored
		lines, origins = condense(lines, origins)
	}
	var open [shelves]*page
	for _, l := range lines {
		shelf := shelfOf(l.Incarnation)
		if open[shelf] == nil || len(open[shelf].Lines) == linesPerPage {
			after++
			open[shelf] = &page{Number: after, shelf: shelf, Lines: make([]line, 0, min(len(lines)/shelves+1, linesPerPage))}
			pages = append(pages, open[shelf])
		}
		open[shelf].add(l, origins[l.Origin])
	}
	return pages
}

// condense returns one line for each item and origin, and for no more of an item's referrers than its counts
// could list. Otherwise a visitor who changes a header each time would have each visit stored apart.
func condense(lines []line, origins []origin) (kept []line, keptOrigins []origin) {
	type referral struct {
		incarnation uint64
		host        string
	}
	type source struct {
		incarnation uint64
		origin
	}
	listed, hosts, index := map[referral]bool{}, map[uint64]int{}, map[source]int{}
	for _, l := range lines {
		from := source{l.Incarnation, origins[l.Origin]}
		if r := (referral{l.Incarnation, from.Referrer}); r.host != "" && !listed[r] {
			if hosts[l.Incarnation] < maxReferrers {
				listed[r] = true
				hosts[l.Incarnation]++
			} else {
				from.Referrer = OtherReferrers
			}
		}
		if i, known := index[from]; known {
			kept[i].N += l.N
			continue
		}
		index[from], l.Origin = len(kept), len(kept)
		kept, keptOrigins = append(kept, l), append(keptOrigins, from.origin)
	}
	return kept, keptOrigins
}
