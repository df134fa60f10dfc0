package merge_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/merge"
)

func TestLines(t *testing.T) {
	data, err := os.ReadFile("testdata/cases.json")
	require.NoError(t, err)
	var cases []struct{ Name, Base, Ours, Theirs, Merged string } // merged is null for a conflict
	require.NoError(t, json.Unmarshal(data, &cases))
	require.NotEmpty(t, cases)
	for _, c := range cases {
		for _, sides := range [][2]string{{c.Ours, c.Theirs}, {c.Theirs, c.Ours}} {
			got, ok := merge.Lines(c.Base, sides[0], sides[1])
			assert.Equal(t, c.Merged, got, c.Name)
			assert.Equal(t, c.Merged != "", ok, c.Name)
		}
	}
}

func TestManyScatteredChangesToEqualLines(t *testing.T) {
	for name, function := range map[string]func(int) string{
		"between unique lines": func(i int) string { return fmt.Sprint("func f", i, "() error {") },
		"with no unique line":  func(int) string { return "func() error {" },
	} {
		text := func(change, first string) string {
			var lines []string
			for i := range 360 {
				lines = append(lines, function(i), []string{"return nil", change, "return nil"}[i%3], "}", "")
			}
			lines[181*4] = first
			return join(lines)
		}
		for _, change := range []string{"return err", "log(err)\nreturn err"} {
			got, ok := merge.Lines(text("return nil", function(181)), text(change, function(181)), text("return nil", "renamed"))
			require.True(t, ok, name)
			require.Equal(t, text(change, "renamed"), got, name)
		}
	}
}

// The largest texts that the service merges, in the shapes that cost most.
func TestLargeTextsTakeBoundedMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(line func(i int) int) []string {
		lines := make([]string, 100_000)
		for i := range lines {
			lines[i] = fmt.Sprintf("%040d", line(i))
		}
		return lines
	}
	for name, line := range map[string]func(i int) int{
		"noise":                 func(int) int { return random.IntN(2) },
		"noise between anchors": func(i int) int { return max(random.IntN(20), i*(1-min(1, i%1000))) },
		"nearly all equal":      func(int) int { return random.IntN(200) / 199 },
		"shuffled":              func(int) int { return random.IntN(100_000) },
		"nothing in common":     func(int) int { return random.Int() },
	} {
		base, ours, theirs := join(text(line)), join(text(line)), join(text(line))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, ok := merge.Lines(base, ours, theirs)
		runtime.ReadMemStats(&after)
		assert.False(t, ok, name)
		assert.Less(t, (after.TotalAlloc-before.TotalAlloc)>>20, uint64(100), "MiB allocated for %s", name)

		got, ok := merge.Lines(base, ours, base)
		assert.True(t, ok && got == ours, name)
	}
}

func FuzzLines(f *testing.F) {
	f.Add("a\nb\nc", "a\nc\nd\n")
	f.Add("\n\n\n", "\na\n\na")
	f.Fuzz(func(t *testing.T, base, changed string) {
		got, ok := merge.Lines(base, changed, base)
		require.True(t, ok)
		require.Equal(t, changed, got)
	})
}

func join(lines ...[]string) string { return strings.Join(slices.Concat(lines...), "\n") }
