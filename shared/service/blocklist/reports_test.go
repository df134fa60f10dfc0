package blocklist_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/service/blocklist"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

func TestANamesReportsCloseWithoutAReadOfTheWholeInbox(t *testing.T) {
	m := newMeter(t)
	inbox := blocklist.Reports{Store: m}
	for i := range 60 { // as the first release stored them
		first := blocklist.Report{ID: fmt.Sprintf("%014x", i), Item: []string{"bank", "other"}[i%2]}
		require.NoError(t, m.Commit(t.Context(), record.Put(kv.Key{Partition: "reports", Sort: first.ID}, first)))
	}
	for i, name := range slices.Concat(slices.Repeat([]string{"other"}, 300), slices.Repeat([]string{"bank"}, 60)) {
		_, err := inbox.Add(t.Context(), blocklist.Report{Item: name, Fingerprint: name, Created: start.Add(time.Duration(i) * time.Second)}, "")
		require.NoError(t, err)
	}

	aboutBank := func(r blocklist.Report) bool { return r.Item == "bank" }
	require.NoError(t, inbox.DismissAll(t.Context(), "bank", aboutBank))
	assert.Less(t, m.queried.Load(), int64(200))
	left, _, err := inbox.List(t.Context(), "", 1000)
	require.NoError(t, err)
	assert.Len(t, left, 330)
	assert.False(t, slices.ContainsFunc(left, aboutBank))
}
