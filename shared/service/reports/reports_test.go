package reports_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/host/server/datadir"
	"snip/shared/service/reports"
	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

// queryCounter counts the records that queries return.
type queryCounter struct {
	kv.Store
	queried int
}

func (c *queryCounter) Query(ctx context.Context, q kv.Query) ([]kv.Record, error) {
	records, err := c.Store.Query(ctx, q)
	c.queried += len(records)
	return records, err
}

func TestANamesReportsCloseWithoutAReadOfTheWholeInbox(t *testing.T) {
	dir, err := datadir.Open(datadir.Config{Dir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, dir.Close()) })
	m, bank := &queryCounter{Store: dir.Records}, &item.Item{ID: "bank"}
	inbox := reports.Inbox{Store: m}
	for i := range 60 { // as the first release stored them
		first := reports.Report{ID: fmt.Sprintf("%014x", i), Item: []string{"bank", "other"}[i%2]}
		require.NoError(t, m.Commit(t.Context(), record.Put(kv.Key{Partition: "reports", Sort: first.ID}, first)))
	}
	for i, name := range slices.Concat(slices.Repeat([]string{"other"}, 300), slices.Repeat([]string{"bank"}, 60)) {
		_, err := inbox.Add(t.Context(), reports.Report{Item: name, Fingerprint: catalog.Fingerprint(&item.Item{ID: name}), Created: time.Now().Add(time.Duration(i) * time.Second)}, "")
		require.NoError(t, err)
	}

	aboutBank := func(r reports.Report) bool { return r.Item == "bank" }
	require.NoError(t, inbox.DismissAll(t.Context(), bank))
	assert.Less(t, m.queried, 200)
	left, _, err := inbox.List(t.Context(), "", 1000)
	require.NoError(t, err)
	assert.Len(t, left, 330)
	assert.False(t, slices.ContainsFunc(left, aboutBank))
}
