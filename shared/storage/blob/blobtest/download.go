package blobtest

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/storage/blob"
)

const longTTL = 15 * time.Minute

var attachment = blob.DownloadHeaders{
	ContentType:        "text/plain; charset=utf-8",
	ContentDisposition: `attachment; filename="a b+c&d.txt"; filename*=UTF-8''%D0%BE%D1%82%D1%87%D1%91%D1%82.txt`,
}

type response struct {
	status int
	header http.Header
	body   []byte
}

// assertRejected asserts that the server responded with an error. Which one varies: S3 gives a chunked body a 501.
func (s suite) assertRejected(r response, what ...any) {
	s.t.Helper()
	assert.GreaterOrEqual(s.t, r.status, http.StatusBadRequest, "%v", what)
}

func (s suite) send(method, address string, headers map[string]string, body io.Reader) response {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, address, body)
	require.NoError(s.t, err)
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	resp, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer resp.Body.Close()
	content, err := io.ReadAll(resp.Body)
	require.NoError(s.t, err)
	return response{resp.StatusCode, resp.Header, content}
}

func (s suite) fetch(address string) response { return s.send(http.MethodGet, address, nil, nil) }

func (s suite) downloadURL(name string, ttl time.Duration) string {
	s.t.Helper()
	address, err := s.blobs.DownloadURL(s.t.Context(), name, attachment, ttl)
	require.NoError(s.t, err)
	return address
}

func (s suite) download() {
	content := randomBytes(200_000)
	name := s.put(content)
	address := s.downloadURL(name, longTTL)

	whole := s.fetch(address)
	require.Equal(s.t, http.StatusOK, whole.status)
	s.requireSame(content, whole.body)
	assert.Equal(s.t, attachment.ContentType, whole.header.Get("Content-Type"))
	assert.Equal(s.t, attachment.ContentDisposition, whole.header.Get("Content-Disposition"))

	ranged := func(spec string) response {
		return s.send(http.MethodGet, address, map[string]string{"Range": "bytes=" + spec}, nil)
	}
	for spec, want := range map[string][]byte{
		"0-0": content[:1], "65530-65545": content[65530:65546], "199990-": content[199990:], "-7": content[199993:],
	} {
		part := ranged(spec)
		require.Equal(s.t, http.StatusPartialContent, part.status, spec)
		assert.Equal(s.t, want, part.body, spec)
		assert.True(s.t, strings.HasSuffix(part.header.Get("Content-Range"), "/200000"), spec)
	}
	assert.Equal(s.t, http.StatusRequestedRangeNotSatisfiable, ranged("300000-").status)

	require.NoError(s.t, s.blobs.Delete(s.t.Context(), name))
	assert.Equal(s.t, http.StatusNotFound, s.fetch(address).status)
}

// alterations returns the address with each query value changed in turn, and with no query.
func (s suite) alterations(address string) []string {
	parsed, err := url.Parse(address)
	require.NoError(s.t, err)
	bare, _, _ := strings.Cut(address, "?")
	altered := []string{bare}
	for name := range parsed.Query() {
		query := parsed.Query()
		value := query.Get(name)
		last := "2"
		if strings.HasSuffix(value, last) {
			last = "3"
		}
		query.Set(name, value[:max(0, len(value)-1)]+last)
		altered = append(altered, bare+"?"+query.Encode())
	}
	return altered
}

func (s suite) alteredDownload() {
	content := randomBytes(100)
	name, other := s.put(content), s.put(randomBytes(100))
	address := s.downloadURL(name, longTTL)

	for _, altered := range append(s.alterations(address), strings.Replace(address, name, other, 1)) {
		assert.Contains(s.t, []int{http.StatusBadRequest, http.StatusForbidden}, s.fetch(altered).status, altered)
	}
	for _, method := range []string{http.MethodPut, http.MethodDelete} {
		s.assertRejected(s.send(method, address, nil, bytes.NewReader(randomBytes(100))), method)
	}
	s.requireSame(content, s.fetch(address).body)
}

func (s suite) expiry() {
	address := s.downloadURL(s.put(randomBytes(10)), time.Second)
	upload := s.begin(10)
	request := s.partRequest(upload, 1, time.Second)

	time.Sleep(2100 * time.Millisecond) // signatures count whole seconds
	assert.Equal(s.t, http.StatusForbidden, s.fetch(address).status)
	assert.Equal(s.t, http.StatusForbidden, s.sendPart(request, randomBytes(10)).status)
	s.requireParts(upload)
}
