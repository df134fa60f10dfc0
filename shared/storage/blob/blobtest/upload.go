package blobtest

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"snip/shared/storage/blob"
)

func (s suite) begin(size int) blob.Upload {
	s.t.Helper()
	upload := blob.Upload{Name: blob.NewName(blob.UploadPrefix), Size: int64(size), PartSize: smallestPart}
	var err error
	upload.ID, err = s.blobs.Begin(s.t.Context(), upload.Name)
	require.NoError(s.t, err)
	require.NotEmpty(s.t, upload.ID)
	return upload
}

func (s suite) partRequest(u blob.Upload, number int, ttl time.Duration) blob.SignedRequest {
	s.t.Helper()
	request, err := s.blobs.PartRequest(s.t.Context(), u, number, ttl)
	require.NoError(s.t, err)
	return request
}

func (s suite) sendPart(request blob.SignedRequest, part []byte) response {
	return s.send(http.MethodPut, request.URL, request.Headers, bytes.NewReader(part))
}

// upload sends one part of content, and returns the request that it used.
func (s suite) upload(u blob.Upload, number int, content []byte) blob.SignedRequest {
	s.t.Helper()
	request := s.partRequest(u, number, longTTL)
	sent := s.sendPart(request, content[(number-1)*smallestPart:][:u.PartLength(number)])
	require.Equal(s.t, http.StatusOK, sent.status, "%s", sent.body)
	return request
}

func (s suite) requireParts(u blob.Upload, want ...int) {
	s.t.Helper()
	got, err := s.blobs.Parts(s.t.Context(), u)
	require.NoError(s.t, err)
	require.Equal(s.t, want, append([]int(nil), got...))
}

func (s suite) requireEnded(u blob.Upload) {
	s.t.Helper()
	_, err := s.blobs.Parts(s.t.Context(), u)
	require.ErrorIs(s.t, err, blob.ErrNotFound)
}

func (s suite) complete(u blob.Upload) error { return s.blobs.Complete(s.t.Context(), u) }

func (s suite) uploadInParts() {
	content := randomBytes(2*smallestPart + 1000)
	upload := s.begin(len(content))
	s.requireParts(upload)
	require.ErrorIs(s.t, s.complete(upload), blob.ErrIncomplete)

	s.upload(upload, 3, content)
	s.upload(upload, 1, content)
	s.requireParts(upload, 1, 3)
	require.ErrorIs(s.t, s.complete(upload), blob.ErrIncomplete)

	s.upload(upload, 2, content)
	s.upload(upload, 3, content) // again, as a client does that missed the response
	s.requireParts(upload, 1, 2, 3)
	s.requireAbsent(upload.Name)

	require.NoError(s.t, s.complete(upload))
	s.requireEnded(upload)
	for _, offset := range []int{0, smallestPart - 1, smallestPart, len(content) - 1} {
		s.requireContent(upload.Name, content, offset)
	}
	s.requireSame(content, s.fetch(s.downloadURL(upload.Name, longTTL)).body)

	require.NoError(s.t, s.blobs.Delete(s.t.Context(), upload.Name))
	s.requireAbsent(upload.Name)
	require.ErrorIs(s.t, s.complete(upload), blob.ErrNotFound)
}

func (s suite) wrongLength() {
	upload := s.begin(1000)
	request := s.partRequest(upload, 1, longTTL)
	for _, length := range []int{0, 999, 1001} {
		s.assertRejected(s.sendPart(request, randomBytes(length)), length)
		chunked := io.MultiReader(bytes.NewReader(randomBytes(length)))
		s.assertRejected(s.send(http.MethodPut, request.URL, request.Headers, chunked), length, "chunked")
	}
	s.requireParts(upload)
	assert.Equal(s.t, http.StatusOK, s.sendPart(request, randomBytes(1000)).status)
}

func (s suite) cutOffPart() {
	content := randomBytes(500_000)
	upload := s.begin(len(content))
	signed := s.partRequest(upload, 1, longTTL)
	cut := io.MultiReader(bytes.NewReader(content[:350_000]), iotest.ErrReader(io.ErrClosedPipe))
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPut, signed.URL, cut)
	require.NoError(s.t, err)
	request.ContentLength = upload.Size
	for name, value := range signed.Headers {
		request.Header.Set(name, value)
	}
	_, err = http.DefaultClient.Do(request) //nolint:bodyclose // there is no response
	require.ErrorIs(s.t, err, io.ErrClosedPipe)

	s.requireParts(upload)
	require.ErrorIs(s.t, s.complete(upload), blob.ErrIncomplete)
	s.upload(upload, 1, content)
	require.NoError(s.t, s.complete(upload))
	s.requireContent(upload.Name, content, 0)
}

func (s suite) alteredPart() {
	upload, other := s.begin(10), s.begin(10)
	request := s.partRequest(upload, 1, longTTL)
	for _, altered := range append(s.alterations(request.URL), strings.Replace(request.URL, upload.Name, other.Name, 1)) {
		s.assertRejected(s.sendPart(blob.SignedRequest{URL: altered, Headers: request.Headers}, randomBytes(10)), altered)
	}
	s.assertRejected(s.fetch(request.URL))
	s.requireParts(upload)
	s.requireParts(other)
}

func (s suite) replayAfterComplete() {
	content := randomBytes(1000)
	upload := s.begin(len(content))
	request := s.upload(upload, 1, content)
	require.NoError(s.t, s.complete(upload))

	s.assertRejected(s.sendPart(request, randomBytes(1000)))
	require.NoError(s.t, s.complete(upload))
	s.requireEnded(upload)
	s.requireContent(upload.Name, content, 0)
}

func (s suite) racingCompletions() {
	content := randomBytes(1000)
	upload := s.begin(len(content))
	s.upload(upload, 1, content)
	var racing errgroup.Group
	for range 4 {
		racing.Go(func() error { return s.complete(upload) })
	}
	require.NoError(s.t, racing.Wait())
	s.requireContent(upload.Name, content, 0)
}

func (s suite) deleteUnfinished() {
	content := randomBytes(1000)
	upload := s.begin(len(content))
	request := s.upload(upload, 1, content)
	require.NoError(s.t, s.blobs.Delete(s.t.Context(), upload.Name))

	s.assertRejected(s.sendPart(request, content))
	s.requireEnded(upload)
	require.ErrorIs(s.t, s.complete(upload), blob.ErrNotFound)
	s.requireAbsent(upload.Name)
}
