package service_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/host/server/datadir"
)

func TestALostBlobIsTheServersFaultAndCostsNoView(t *testing.T) {
	w := newWorld(t)
	for _, size := range []int{200_000, item.MaxInMemoryBytes + 1} {
		open := w.paste(ops, incompressible(size), item.Options{})
		burning := w.paste(ops, incompressible(size), item.Options{MaxViews: item.Set(1)})
		for method, it := range map[string]*item.Item{http.MethodGet: open, http.MethodPost: burning} {
			require.NoError(t, os.RemoveAll(filepath.Join(w.Data, datadir.BlobsDir, it.Content.Blob.Name)))
			for range 2 {
				status, header, body := w.fetch(method, w.Services.URLs.Short(it), nil)
				assert.Equal(t, http.StatusInternalServerError, status, "%s of %d bytes", method, size)
				assert.Contains(t, string(body), "missing from the server's storage")
				assert.NotEmpty(t, header.Get("X-Request-Id"), "which is set as the failure is logged")
			}
		}
	}
}

func TestBytesDeletedUnderAFastClockGoAtTheNextSweep(t *testing.T) {
	const year = 365 * 24 * time.Hour
	w := newWorld(t)
	it := w.paste(ops, incompressible(200_000), item.Options{Expires: item.Set[item.When]("never")})
	w.Advance(year)
	require.NoError(t, w.Services.Editor.Delete(t.Context(), ops, item.Paste, it.LookupName()))
	w.Advance(-year)
	w.sweep()
	assert.Zero(t, w.blobFiles())
}
