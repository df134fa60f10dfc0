package merge

import "slices"

// Past these limits, which bound memory and time, no line between two anchors counts as kept.
const (
	maxEdits = 1000       // between two anchors
	maxSteps = 30_000_000 // for a whole text
)

// aligner finds the fewest insertions, deletions and replacements of a line that turn a into b, by
// Ukkonen's algorithm. That a replacement is one edit, not two, is what keeps it in place among equal lines.
type aligner struct {
	steps int // that are left
	a, b  []int
	edits int // the fewest
	// reach has a row for each number of edits e, with a cell for each k from -e to e:
	// the greatest i for which e edits turn a[:i] into b[:i+k].
	reach []int32
}

// align returns the lines that every shortest list of edits keeps, and keeps in the same place.
func (s *aligner) align(a, b []int) []pair {
	s.a, s.b, s.reach = a, b, s.reach[:0]
	if len(a) == 0 || len(b) == 0 || !s.search() {
		return nil
	}
	// Every other way through lies between these two.
	insertion, diagonal, deletion := pair{0, 1}, pair{1, 1}, pair{1, 0}
	high, low := s.trace(insertion, diagonal, deletion), s.trace(deletion, diagonal, insertion)
	var kept []pair
	for i, j := range high {
		if j >= 0 && j == low[i] {
			kept = append(kept, pair{i, j})
		}
	}
	return kept
}

// search fills reach until it holds the ends of both texts.
func (s *aligner) search() bool {
	for e := 0; e <= maxEdits; e++ {
		for k := -e; k <= e; k++ {
			if s.steps--; k < -len(s.a) || k > len(s.b) {
				s.reach = append(s.reach, unreached)
				continue
			}
			end := min(len(s.a), len(s.b)-k)
			from := min(end, max(s.furthest(e-1, k-1), s.furthest(e-1, k)+1, s.furthest(e-1, k+1)+1))
			i := from
			for i < end && s.a[i] == s.b[i+k] {
				i++
			}
			s.reach = append(s.reach, int32(i)) //nolint:gosec // a count of lines
			if s.steps -= i - from; s.steps < 0 {
				return false
			}
		}
		if s.furthest(e, len(s.b)-len(s.a)) == len(s.a) {
			s.edits = e
			return true
		}
	}
	return false
}

const unreached = -1

func (s *aligner) furthest(edits, k int) int {
	if k < -edits || k > edits {
		return unreached
	}
	return int(s.reach[edits*edits+edits+k])
}

// trace walks back along a shortest way, taking at each point the first of the moves that stays on one.
// It returns where each line of a is in b, or -1.
func (s *aligner) trace(moves ...pair) []int {
	positions := slices.Repeat([]int{-1}, len(s.a))
	i, j, edits := len(s.a), len(s.b), s.edits
	for i > 0 && j > 0 {
		for _, move := range moves {
			toI, toJ, left := i-move.before, j-move.after, edits-1
			keeps := move.before == move.after && s.a[toI] == s.b[toJ]
			if keeps {
				positions[toI], left = toJ, edits
			}
			if keeps || s.furthest(left, toJ-toI) >= toI {
				i, j, edits = toI, toJ, left
				break
			}
		}
	}
	return positions
}
