package service_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/domain/settings"
	"snip/shared/host/lambda/parts"
	"snip/shared/host/server/datadir"
	"snip/shared/service"
	"snip/shared/service/items"
	"snip/shared/service/paging"
	"snip/shared/storage/region"
)

// onLambda returns the service with the thresholds that it has on AWS.
func onLambda(t *testing.T) *service.Services {
	dir, err := datadir.Open(datadir.Config{Dir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, dir.Close()) })
	return service.New(parts.New(settings.Default(), region.Single(dir.Records, dir.Blobs), time.Now))
}

func TestAPasteThatBurnsStaysOutOfTheTablesBackups(t *testing.T) {
	s := onLambda(t)
	create := func(o item.Options) *item.Item {
		o.Content = item.Set("a secret")
		created, err := s.Creator.CreatePaste(t.Context(), ops, items.CreateRequest{Options: &o})
		require.NoError(t, err)
		return created.Item
	}
	assert.NotEmpty(t, create(item.Options{}).Content.Inline)

	burning := create(item.Options{MaxViews: item.Set(1)})
	assert.Empty(t, burning.Content.Inline)
	opened, err := s.Reader.Open(t.Context(), anyone, burning.LookupName(), items.OpenRequest{})
	require.NoError(t, err)
	assert.Equal(t, "a secret", string(opened.Bytes))
}

func TestAnEditThatLimitsViewsMovesEveryRevisionOutOfTheTable(t *testing.T) {
	const revisions = 30 // more than are read at once
	for name, limit := range map[string]item.Options{
		"alone":        {MaxViews: item.Set(1)},
		"with content": {MaxViews: item.Set(1), Content: item.Set(strconv.Itoa(revisions + 1))},
	} {
		t.Run(name, func(t *testing.T) {
			s, ctx := onLambda(t), t.Context()
			created, err := s.Creator.CreatePaste(ctx, ops, items.CreateRequest{Options: &item.Options{Content: item.Set("1")}})
			require.NoError(t, err)
			for n := 2; n <= revisions; n++ {
				_, err := s.Editor.Edit(ctx, ops, item.Paste, created.Item.LookupName(), &item.Options{Content: item.Set(strconv.Itoa(n))})
				require.NoError(t, err)
			}
			_, err = s.Editor.Edit(ctx, ops, item.Paste, created.Item.LookupName(), &limit)
			require.NoError(t, err)

			history, err := s.Lister.Revisions(ctx, ops, created.Item.LookupName(), paging.Page{})
			require.NoError(t, err)
			require.GreaterOrEqual(t, len(history.Revisions), revisions)
			for _, r := range history.Revisions {
				assert.Empty(t, r.Content.Inline, "revision %d", r.Number)
				data, err := s.Reader.Bytes(ctx, &r.Content)
				require.NoError(t, err)
				assert.Equal(t, strconv.Itoa(r.Number), string(data))
			}
		})
	}
}
