package signedurl_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/http/signedurl"
	"snip/shared/storage/blob"
	"snip/shared/storage/blob/blobtest"
	"snip/shared/storage/blob/disk"
)

func serve(t *testing.T) signedurl.Handler {
	server := httptest.NewUnstartedServer(nil)
	blobs, err := disk.Open(t.TempDir(), make([]byte, 32), "http://"+server.Listener.Addr().String())
	require.NoError(t, err)
	h := signedurl.Handler{Blobs: blobs}
	server.Config.Handler = h
	server.Start()
	t.Cleanup(server.Close)
	return h
}

// The suite fetches the URLs that a store signs, so the disk store runs it here.
func TestConformance(t *testing.T) {
	blobtest.Run(t, func(t *testing.T) blob.Store { return serve(t).Blobs })
}

func TestAPartThatCannotFitIsRejectedUnread(t *testing.T) {
	h, body := serve(t), strings.NewReader("unread")
	u := blob.Upload{Name: blob.NewName(blob.UploadPrefix), Size: 1 << 60, PartSize: 1 << 60}
	_, err := h.Blobs.Begin(t.Context(), u.Name)
	require.NoError(t, err)
	signed, err := h.Blobs.PartRequest(t.Context(), u, 1, time.Hour)
	require.NoError(t, err)

	request, response := httptest.NewRequest(http.MethodPut, signed.URL, body), httptest.NewRecorder()
	request.ContentLength = u.Size
	h.ServeHTTP(response, request)
	assert.Equal(t, http.StatusInsufficientStorage, response.Code)
	assert.Equal(t, len("unread"), body.Len())
}

func TestBytesNeverRunAsAPage(t *testing.T) {
	h, name := serve(t), blob.NewName(blob.PutPrefix)
	require.NoError(t, h.Blobs.Put(t.Context(), name, strings.NewReader("<script>")))
	address, err := h.Blobs.DownloadURL(t.Context(), name, blob.DownloadHeaders{ContentType: "text/html"}, time.Hour)
	require.NoError(t, err)
	for method, status := range map[string]int{"GET": 200, "HEAD": 200, "OPTIONS": 204, "POST": 403} {
		response := httptest.NewRecorder()
		h.ServeHTTP(response, httptest.NewRequest(method, address, nil))
		assert.Equal(t, status, response.Code, method)
		assert.Equal(t, status >= 400, response.Header().Get("Content-Type") == "application/problem+json", method)
		for name, want := range map[string]string{
			"Content-Security-Policy": "sandbox", "X-Content-Type-Options": "nosniff",
			"Cache-Control": "no-store", "Access-Control-Allow-Origin": "*",
		} {
			assert.Equal(t, want, response.Header().Get(name), "%s %s", method, name)
		}
	}
}
