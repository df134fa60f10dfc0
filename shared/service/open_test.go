package service_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/service/items"
	"snip/shared/service/paging"
	"snip/shared/storage/catalog"
)

func (w world) reopen(it *item.Item) error {
	_, err := w.Services.Reader.Open(w.t.Context(), anyone, it.LookupName(), items.OpenRequest{Nonce: "twenty-two characters."})
	return err
}

func TestALastViewIsKeptForTwoMinutesAndThenErased(t *testing.T) {
	w := newWorld(t)
	it := w.paste(ops, incompressible(200_000), item.Options{MaxViews: item.Set(1)})
	require.NoError(t, w.reopen(it))
	listed, _, err := w.Services.Lister.List(t.Context(), ops, items.Filter{}, paging.Page{})
	require.NoError(t, err)
	assert.Empty(t, listed)

	w.Advance(items.ReopenWindow / 2)
	w.sweep()
	require.NoError(t, w.reopen(it))

	w.Advance(items.ReopenWindow / 2)
	assert.ErrorIs(t, w.reopen(it), catalog.ErrNotFound, "a repeat does not begin another two minutes")
	w.sweep()
	assert.Zero(t, w.blobFiles())
}

func TestAViewIsNotRepeatedPastTheItemsExpiry(t *testing.T) {
	w := newWorld(t)
	it := w.paste(ops, []byte("secret"), item.Options{MaxViews: item.Set(1), Expires: item.Set[item.When]("1m")})
	require.NoError(t, w.reopen(it))
	w.Advance(time.Minute)
	assert.ErrorIs(t, w.reopen(it), catalog.ErrNotFound)
}

func TestASpentItemStaysSpentWhenTheClockIsSetBack(t *testing.T) {
	w := newWorld(t)
	it := w.paste(ops, []byte("secret"), item.Options{MaxViews: item.Set(1)})
	w.Advance(time.Hour)
	require.NoError(t, w.reopen(it))
	w.Advance(-time.Hour)
	_, err := w.Services.Reader.Open(t.Context(), anyone, it.LookupName(), items.OpenRequest{})
	assert.ErrorIs(t, err, catalog.ErrNotFound)
}
