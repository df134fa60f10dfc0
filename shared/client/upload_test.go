package client

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/format/apitypes"
)

type bytesSource []byte

func (b bytesSource) Size() int64                 { return int64(len(b)) }
func (b bytesSource) From(offset int64) io.Reader { return bytes.NewReader(b[offset:]) }

// A real server's parts are 5 MiB, so several pages of them would take a gigabyte.
func TestSendPartsPagesThroughWhatIsMissing(t *testing.T) {
	source := make(bytesSource, 250)
	for i := range source {
		source[i] = byte(i + 1)
	}
	var mu sync.Mutex
	stored := make(bytesSource, len(source))
	copy(stored, source[:7])

	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v1/uploads/big", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		upload := apitypes.Upload{PartSize: 1}
		upload.ID = "big"
		for i, b := range stored {
			if b == 0 && len(upload.Parts) < partsPerPage {
				upload.Parts = append(upload.Parts, apitypes.Part{
					Number: i + 1, URL: fmt.Sprintf("http://%s/%d", r.Host, i), Headers: map[string]string{"X-Signed": "yes"},
				})
			}
		}
		assert.NoError(t, json.MarshalWrite(w, upload))
	})
	mux.HandleFunc("PUT /{offset}", func(_ http.ResponseWriter, r *http.Request) {
		offset, _ := strconv.Atoi(r.PathValue("offset"))
		part, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		assert.Equal(t, "yes", r.Header.Get("X-Signed"))
		mu.Lock()
		defer mu.Unlock()
		assert.Zero(t, stored[offset], "a part was sent twice")
		copy(stored[offset:], part)
	})
	server := httptest.NewServer(mux)
	defer server.Close()

	c := &Client{Origin: server.URL}
	upload, err := c.Upload(t.Context(), "big", Briefly)
	require.NoError(t, err)
	least, most := source.Size(), int64(0)
	require.NoError(t, c.SendParts(t.Context(), upload, source, func(done int64) {
		mu.Lock()
		defer mu.Unlock()
		least, most = min(least, done), max(most, done)
	}))
	require.Equal(t, source, stored)
	require.Equal(t, []int64{7, 250}, []int64{least, most})
}
