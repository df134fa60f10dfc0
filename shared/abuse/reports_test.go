package abuse_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/abuse"
	"snip/shared/record"
	"snip/shared/store"
)

func TestANamesReportsCloseWithoutAReadOfTheWholeInbox(t *testing.T) {
	m := newMeter(t)
	inbox := abuse.Reports{Store: m}
	for i := range 60 { // as the first release stored them
		first := abuse.Report{ID: fmt.Sprintf("%014x", i), Item: []string{"bank", "other"}[i%2]}
		require.NoError(t, m.Commit(t.Context(), record.Put(store.Key{Partition: "reports", Sort: first.ID}, first)))
	}
	for i, name := range slices.Concat(slices.Repeat([]string{"other"}, 300), slices.Repeat([]string{"bank"}, 60)) {
		_, err := inbox.Add(t.Context(), abuse.Report{Item: name, Fingerprint: name, Created: start.Add(time.Duration(i) * time.Second)}, "")
		require.NoError(t, err)
	}

	aboutBank := func(r abuse.Report) bool { return r.Item == "bank" }
	require.NoError(t, inbox.DismissAll(t.Context(), "bank", aboutBank))
	assert.Less(t, m.queried.Load(), int64(200))
	left, _, err := inbox.List(t.Context(), "", 1000)
	require.NoError(t, err)
	assert.Len(t, left, 330)
	assert.False(t, slices.ContainsFunc(left, aboutBank))
}
