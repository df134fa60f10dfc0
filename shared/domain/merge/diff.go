package merge

import (
	"slices"
	"sort"
	"strings"
)

// pair is a line that an edit left alone: where it was, and where it is.
type pair struct{ before, after int }

// text has a number for each line, the same for equal lines, and says how often each number occurs.
type text struct{ lines, counts []int }

// diff returns the hunks that turn base into changed. Every line outside them is certainly unchanged.
func diff(base, changed []string) (hunks []hunk) {
	before, after := number(base, changed)
	var next pair // the first lines that are not accounted for
	for _, kept := range append(keptLines(before, after, anchors(before, after, base)), pair{len(base), len(changed)}) {
		if kept != next {
			removed, added := before.lines[next.before:kept.before], after.lines[next.after:kept.after]
			moved := func(line int) bool { return before.counts[line] == 1 && after.counts[line] == 1 }
			vague := sameSet(removed, added) || slices.ContainsFunc(removed, moved)
			hunks = append(hunks, hunk{next.before, kept.before, changed[next.after:kept.after], vague})
		}
		next = pair{kept.before + 1, kept.after + 1}
	}
	return hunks
}

func number(base, changed []string) (before, after text) {
	numbers := make(map[string]int)
	convert := func(lines []string) text {
		t := text{make([]int, len(lines)), make([]int, len(base)+len(changed))}
		for i, line := range lines {
			n, seen := numbers[line]
			if !seen {
				n = len(numbers)
				numbers[line] = n
			}
			t.lines[i] = n
			t.counts[n]++
		}
		return t
	}
	return convert(base), convert(changed)
}

func sameSet(a, b []int) bool {
	set := func(lines []int) []int { return slices.Compact(slices.Sorted(slices.Values(lines))) }
	return slices.Equal(set(a), set(b))
}

// keptLines trusts the anchors, as patience diff does, and aligns what lies between them.
func keptLines(before, after text, anchors []pair) (kept []pair) {
	search := aligner{steps: maxSteps}
	var next pair
	for _, anchor := range append(anchors, pair{len(before.lines), len(after.lines)}) {
		a, b := before.lines[next.before:anchor.before], after.lines[next.after:anchor.after]
		between, found := replacedInPlace(a, b, before.counts)
		if !found {
			between = search.align(a, b)
		}
		for _, p := range between {
			kept = append(kept, pair{next.before + p.before, next.after + p.after})
		}
		kept = append(kept, anchor)
		next = pair{anchor.before + 1, anchor.after + 1}
	}
	return kept[:len(kept)-1] // the end is no line
}

// replacedInPlace finds the commonest edit at any size: lines were replaced, one for one, by lines new to the text.
func replacedInPlace(a, b, countsBefore []int) (kept []pair, found bool) {
	if len(a) != len(b) {
		return nil, false
	}
	for i := range a {
		if a[i] == b[i] {
			kept = append(kept, pair{i, i})
		} else if countsBefore[b[i]] > 0 {
			return nil, false
		}
	}
	return kept, true
}

// anchors returns the lines that occur once in each text and have not moved: those that are part of
// every longest sequence of such lines that is in the same order in both. A blank line is too easily typed again.
func anchors(before, after text, base []string) []pair {
	position := make([]int, len(after.counts))
	for i, line := range after.lines {
		position[line] = i
	}
	// piles[n] holds, by falling position after the edit, the lines that end a sequence of n+1.
	var piles [][]pair
	for i, line := range before.lines {
		if before.counts[line] != 1 || after.counts[line] != 1 || strings.TrimSpace(base[i]) == "" {
			continue
		}
		n := sort.Search(len(piles), func(n int) bool { return piles[n][len(piles[n])-1].after > position[line] })
		if n == len(piles) {
			piles = append(piles, nil)
		}
		piles[n] = append(piles[n], pair{i, position[line]})
	}

	// Every longest sequence lies between the earliest and the latest.
	var certain []pair
	early := pair{len(before.lines), len(after.lines)}
	late := early
	for _, pile := range slices.Backward(piles) {
		early = pile[sort.Search(len(pile), func(i int) bool { return pile[i].after < early.after })]
		late = pile[sort.Search(len(pile), func(i int) bool { return pile[i].before > late.before })-1]
		if early == late {
			certain = append(certain, early)
		}
	}
	slices.Reverse(certain)
	return certain
}
