package service_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/catalog"
	"snip/shared/datadir"
	"snip/shared/item"
	"snip/shared/region"
	"snip/shared/service"
	"snip/shared/settings"
)

func TestAPasteThatBurnsStaysOutOfTheTablesBackups(t *testing.T) {
	dir, err := datadir.Open(datadir.Config{Dir: t.TempDir()})
	require.NoError(t, err)
	defer func() { require.NoError(t, dir.Close()) }()
	s := service.New(service.Config{Settings: settings.Default(), Regions: region.Single(dir.Records, dir.Blobs), Tuning: catalog.Lambda(1)})
	create := func(o item.Options) *item.Item {
		o.Content = item.Set("a secret")
		created, err := s.CreatePaste(t.Context(), ops, service.Draft{Options: &o})
		require.NoError(t, err)
		return created.Item
	}
	assert.NotEmpty(t, create(item.Options{}).Content.Packed)

	burning := create(item.Options{MaxViews: item.Set(1)})
	assert.Empty(t, burning.Content.Packed)
	opened, err := s.Open(t.Context(), anyone, burning.ID, service.Opening{})
	require.NoError(t, err)
	assert.Equal(t, "a secret", string(opened.Bytes))
}
