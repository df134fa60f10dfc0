package merge_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agnivade/levenshtein"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/merge"
)

// model is a text, and two people's edits to different lines of it. Each line of the base is a slot that
// holds what became of it, so the right merge is known without a diff.
type model struct {
	base, want [][]string
	sides      [2][][]string
}

// newModel makes a text that is mostly repeated and blank lines, and has about one line in `every` edited.
func newModel(random *rand.Rand, size, every int, edit func(line, fresh string) []string) model {
	m := model{base: make([][]string, size)}
	repeated := []string{"", "free", "}"}[:1+random.IntN(3)]
	uniqueShare := random.IntN(6)
	for i := range m.base {
		m.base[i] = []string{repeated[random.IntN(len(repeated))]}
		if random.IntN(10) < uniqueShare {
			m.base[i] = []string{fmt.Sprint("line ", i)}
		}
	}
	m.want, m.sides = slices.Clone(m.base), [2][][]string{slices.Clone(m.base), slices.Clone(m.base)}
	for i := range m.base {
		if side := random.IntN(2 * every); side < 2 {
			m.want[i] = edit(m.base[i][0], fmt.Sprint("edit ", i))
			m.sides[side][i] = m.want[i]
		}
	}
	return m
}

func (m model) merge() (string, bool) {
	return merge.Lines(join(m.base...), join(m.sides[0]...), join(m.sides[1]...))
}

// evident reports whether the texts show what was done. They do not if fewer edits give the same text, as when
// one blank line is deleted and the next is added back, or if both people came to the same text.
func (m model) evident() bool {
	letters := map[string]rune{}
	spell := func(slots ...[]string) string {
		var word []rune
		for _, line := range slices.Concat(slots...) {
			if letters[line] == 0 {
				letters[line] = 'A' + rune(len(letters))
			}
			word = append(word, letters[line])
		}
		return string(word)
	}
	for _, side := range m.sides {
		edits := 0
		for i := range side {
			edits += levenshtein.ComputeDistance(spell(m.base[i]), spell(side[i]))
		}
		if spell(side...) == "" || edits > levenshtein.ComputeDistance(spell(m.base...), spell(side...)) {
			return false
		}
	}
	return spell(m.sides[0]...) != spell(m.sides[1]...)
}

// editsAmongEqual reports whether a side edited a line that was the same as the one before.
func (m model) editsAmongEqual(side int) bool {
	for i := 1; i < len(m.base); i++ {
		if slices.Equal(m.base[i], m.base[i-1]) && !slices.Equal(m.base[i], m.sides[side][i]) {
			return true
		}
	}
	return false
}

// isEmpty reports whether no line is left, which as a text is the same as one blank line.
func isEmpty(slots [][]string) bool { return len(slices.Concat(slots...)) == 0 }

func TestReplacedLinesAlwaysLandInPlace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range append(slices.Repeat([]int{1, 2, 4, 10, 100}, 500), 20_000, 20_000, 100_000) {
		m := newModel(random, size, 1+random.IntN(6), func(_, fresh string) []string { return []string{fresh} })
		got, ok := m.merge()
		require.True(t, ok && got == join(m.want...), "%d lines: %.500s", size, fmt.Sprintf("%q gave %q", m, got))
	}
}

func TestAnyEditsLandInPlaceOrConflict(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	edit := func(line, fresh string) []string {
		return [][]string{{fresh}, {fresh}, {""}, {"free"}, {}, {line, fresh}, {line, ""}, {line, "", fresh}}[random.IntN(8)]
	}
	var tried, merged, amongEqual int
	for range 20_000 {
		m := newModel(random, 2+random.IntN(30), 8, edit)
		got, ok := m.merge()
		if ok && join(m.sides[0]...) != join(m.sides[1]...) && !slices.ContainsFunc(m.sides[:], isEmpty) {
			require.ElementsMatch(t, slices.Concat(m.want...), strings.Split(got, "\n"), "a line appeared or vanished: %q", m)
		}
		if !m.evident() {
			continue
		}
		if tried++; ok {
			merged++
			require.Equal(t, join(m.want...), got, "%q", m)
			if m.editsAmongEqual(0) && m.editsAmongEqual(1) {
				amongEqual++
			}
		}
	}
	require.Greater(t, amongEqual, 500, "merges in which both sides edited a line that is like its neighbour")
	t.Logf("%d of %d merged", merged, tried)
	require.Greater(t, merged, max(10_000, tried*3/4), "a merge that rejects everything is never wrong")
}
