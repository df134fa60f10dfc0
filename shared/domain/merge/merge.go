// Package merge joins two people's edits of one text, line by line.
//
// It is given texts, not edits, and among repeated lines one text can come from several edits. A diff
// library picks one of them, which moves the other person's change in silence when it picks wrongly.
// So this package has a diff of its own, which keeps only the lines whose place is certain.
// The editor merges by the same rules, in diff.js and align.js, also what this package has rejected.
package merge

import (
	"cmp"
	"slices"
	"strings"
)

// Lines returns base with the changes of both sides, or false where they overlap or may do so.
func Lines(base, ours, theirs string) (merged string, ok bool) {
	if ours == theirs {
		return ours, true
	}
	// Splitting between lines, rather than after them, makes a last line without a newline like any other.
	lines := strings.Split(base, "\n")
	hunks := append(diff(lines, strings.Split(ours, "\n")), diff(lines, strings.Split(theirs, "\n"))...)
	slices.SortFunc(hunks, func(a, b hunk) int { return cmp.Or(a.start-b.start, a.end-b.end) })

	var out []string
	var previous hunk
	for _, h := range hunks {
		if h.repeats(previous) {
			continue
		}
		if h.collides(previous) {
			return "", false
		}
		out = append(append(out, lines[previous.end:h.start]...), h.lines...)
		previous = h
	}
	return strings.Join(append(out, lines[previous.end:]...), "\n"), true
}

// hunk replaces lines [start, end) of the base.
type hunk struct {
	start, end int
	lines      []string
	// vague is set if two people could arrive at this hunk by different edits, as by each deleting another blank line.
	vague bool
}

// repeats reports whether both sides made this one change.
func (h hunk) repeats(previous hunk) bool {
	return h.start == previous.start && h.end == previous.end && slices.Equal(h.lines, previous.lines) &&
		!h.vague && !previous.vague
}

// collides reports whether the hunks share a line, or may both add lines at the place where they meet.
func (h hunk) collides(previous hunk) bool {
	return h.start < previous.end || h.start == previous.end && h.grows() && previous.grows()
}

func (h hunk) grows() bool { return len(h.lines) > h.end-h.start }
