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

func (s suite) partRequest(u blob.Upload, number int, life time.Duration) blob.SignedRequest {
	s.t.Helper()
	request, err := s.blobs.PartRequest(s.t.Context(), u, number, life)
	require.NoError(s.t, err)
	return request
}

func (s suite) sendPart(request blob.SignedRequest, part []byte) answer {
	return s.send(http.MethodPut, request.URL, request.Headers, bytes.NewReader(part))
}

// upload sends one part of content, and returns the request that it used.
func (s suite) upload(u blob.Upload, number int, content []byte) blob.SignedRequest {
	s.t.Helper()
	request := s.partRequest(u, number, longLife)
	sent := s.sendPart(request, content[(number-1)*smallestPart:][:u.PartLength(number)])
	require.Equal(s.t, http.StatusOK, sent.status, "%s", sent.body)
	return request
}

func (s suite) hasParts(u blob.Upload, want ...int) {
	s.t.Helper()
	got, err := s.blobs.Parts(s.t.Context(), u)
	require.NoError(s.t, err)
	require.Equal(s.t, want, append([]int(nil), got...))
}

func (s suite) isOver(u blob.Upload) {
	s.t.Helper()
	_, err := s.blobs.Parts(s.t.Context(), u)
	require.ErrorIs(s.t, err, blob.ErrNotFound)
}

func (s suite) complete(u blob.Upload) error { return s.blobs.Complete(s.t.Context(), u) }

func (s suite) uploadInParts() {
	content := noise(2*smallestPart + 1000)
	upload := s.begin(len(content))
	s.hasParts(upload)
	require.ErrorIs(s.t, s.complete(upload), blob.ErrIncomplete)

	s.upload(upload, 3, content)
	s.upload(upload, 1, content)
	s.hasParts(upload, 1, 3)
	require.ErrorIs(s.t, s.complete(upload), blob.ErrIncomplete)

	s.upload(upload, 2, content)
	s.upload(upload, 3, content) // again, as a client does that missed the answer
	s.hasParts(upload, 1, 2, 3)
	s.lacks(upload.Name)

	require.NoError(s.t, s.complete(upload))
	s.isOver(upload)
	for _, offset := range []int{0, smallestPart - 1, smallestPart, len(content) - 1} {
		s.holds(upload.Name, content, offset)
	}
	s.sameBytes(content, s.fetch(s.downloadURL(upload.Name, longLife)).body)

	require.NoError(s.t, s.blobs.Delete(s.t.Context(), upload.Name))
	s.lacks(upload.Name)
	require.ErrorIs(s.t, s.complete(upload), blob.ErrNotFound)
}

func (s suite) wrongLength() {
	upload := s.begin(1000)
	request := s.partRequest(upload, 1, longLife)
	for _, length := range []int{0, 999, 1001} {
		s.rejected(s.sendPart(request, noise(length)), length)
		chunked := io.MultiReader(bytes.NewReader(noise(length)))
		s.rejected(s.send(http.MethodPut, request.URL, request.Headers, chunked), length, "chunked")
	}
	s.hasParts(upload)
	assert.Equal(s.t, http.StatusOK, s.sendPart(request, noise(1000)).status)
}

func (s suite) cutOffPart() {
	content := noise(500_000)
	upload := s.begin(len(content))
	signed := s.partRequest(upload, 1, longLife)
	cut := io.MultiReader(bytes.NewReader(content[:350_000]), iotest.ErrReader(io.ErrClosedPipe))
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPut, signed.URL, cut)
	require.NoError(s.t, err)
	request.ContentLength = upload.Size
	for name, value := range signed.Headers {
		request.Header.Set(name, value)
	}
	_, err = http.DefaultClient.Do(request) //nolint:bodyclose // there is no response
	require.ErrorIs(s.t, err, io.ErrClosedPipe)

	s.hasParts(upload)
	require.ErrorIs(s.t, s.complete(upload), blob.ErrIncomplete)
	s.upload(upload, 1, content)
	require.NoError(s.t, s.complete(upload))
	s.holds(upload.Name, content, 0)
}

func (s suite) alteredPart() {
	upload, other := s.begin(10), s.begin(10)
	request := s.partRequest(upload, 1, longLife)
	for _, altered := range append(s.alterations(request.URL), strings.Replace(request.URL, upload.Name, other.Name, 1)) {
		s.rejected(s.sendPart(blob.SignedRequest{URL: altered, Headers: request.Headers}, noise(10)), altered)
	}
	s.rejected(s.fetch(request.URL))
	s.hasParts(upload)
	s.hasParts(other)
}

func (s suite) replayAfterComplete() {
	content := noise(1000)
	upload := s.begin(len(content))
	request := s.upload(upload, 1, content)
	require.NoError(s.t, s.complete(upload))

	s.rejected(s.sendPart(request, noise(1000)))
	require.NoError(s.t, s.complete(upload))
	s.isOver(upload)
	s.holds(upload.Name, content, 0)
}

func (s suite) racingCompletions() {
	content := noise(1000)
	upload := s.begin(len(content))
	s.upload(upload, 1, content)
	var racing errgroup.Group
	for range 4 {
		racing.Go(func() error { return s.complete(upload) })
	}
	require.NoError(s.t, racing.Wait())
	s.holds(upload.Name, content, 0)
}

func (s suite) deleteUnfinished() {
	content := noise(1000)
	upload := s.begin(len(content))
	request := s.upload(upload, 1, content)
	require.NoError(s.t, s.blobs.Delete(s.t.Context(), upload.Name))

	s.rejected(s.sendPart(request, content))
	s.isOver(upload)
	require.ErrorIs(s.t, s.complete(upload), blob.ErrNotFound)
	s.lacks(upload.Name)
}
