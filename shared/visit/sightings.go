package visit

import (
	"time"

	"snip/shared/catalog"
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
	i, known := s.index[sighting{e.Incarnation, visitor}]
	if !known {
		i = len(s.lines)
		s.index[sighting{e.Incarnation, visitor}] = i
		s.lines = append(s.lines, line{Incarnation: e.Incarnation, ID: e.ID, Alias: e.Alias, Version: e.Version, Owner: e.Owner, Origin: visitor})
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
	var open [shelves]*page
	for _, l := range s.lines {
		shelf := shelfOf(l.Incarnation)
		if open[shelf] == nil || len(open[shelf].Lines) == linesPerPage {
			after++
			open[shelf] = &page{Number: after, shelf: shelf, Lines: make([]line, 0, min(len(s.lines)/shelves+1, linesPerPage))}
			pages = append(pages, open[shelf])
		}
		open[shelf].add(l, origins[l.Origin])
	}
	return pages
}
