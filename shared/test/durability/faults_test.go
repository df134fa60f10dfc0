package durability

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/storage/catalog"
)

var failures = []failure{{}, {applied: true}, {lasting: true}, {applied: true, lasting: true}}

func TestAFailureAtAnyCallLeavesAWholeState(t *testing.T) {
	for host, on := range hosts {
		on.fewQueues = !on.soleWriter // more would only repeat the same query
		for name, s := range scenarios {
			t.Run(host+" "+name, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, on)
				act := s.prepare(w)
				before := w.observe()
				calls, err := w.faults.during(0, failure{}, act)
				require.NoError(t, err)
				require.Positive(t, calls)
				after := w.observe()

				for n := 1; n <= calls && !t.Failed(); n++ {
					for _, how := range failures {
						t.Run(fmt.Sprintf("call %d %+v", n, how), func(t *testing.T) { s.survive(newWorld(t, on), n, how, before, after) })
					}
				}
			})
		}
	}
}

// survive runs the scenario with its nth call failing.
func (s scenario) survive(w *world, n int, how failure, before, after []string) {
	act := s.prepare(w)
	w.observe() // fills the caches, which the failure must not leave stale
	calls, err := w.faults.during(n, how, act)
	require.GreaterOrEqual(w.t, calls, n)
	if how.lasting {
		w.restart()
	}
	restarted := *w
	restarted.restart()
	require.Equal(w.t, restarted.observe(), w.observe(), "a cache is stale")
	requireWhole := func() {
		if state := w.observe(); err == nil || !slices.Equal(state, before) {
			require.Equal(w.t, after, state, "after %v", err)
		}
	}
	requireWhole()
	require.NoError(w.t, w.sweep())
	requireWhole()

	if err != nil && (s.repeatable || slices.Equal(w.observe(), before)) {
		require.NoError(w.t, act())
		require.Equal(w.t, after, w.observe(), "after a retry")
	}

	w.pass(catalog.PendingBlobTTL + time.Hour)
	whole := w.observe()
	require.NoError(w.t, w.sweep())
	require.Equal(w.t, whole, w.observe(), "after a sweep")
	w.requireNoStrayBlobs()
	w.requireNothingLeft()
}

func TestAnExportHasTheJournalsVisitsAndOutlivesAFailureToFoldThem(t *testing.T) {
	w := newWorld(t, onBinary)
	w.link(owner, named("link"))
	require.NoError(t, w.counted("link").Flush(t.Context(), w.now))
	var rows []item.Row
	export := func() (err error) {
		rows, _, err = w.Lister.ExportLinks(t.Context(), owner, "", "", 10)
		return err
	}

	_, err := w.faults.during(1, failure{}, export)
	require.NoError(t, err)
	require.Len(t, rows, 1)
	require.NoError(t, export())
	require.EqualValues(t, 1, rows[0].Visits)
}
