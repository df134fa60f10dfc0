// Package blobtest is the conformance suite that every adapter of package blob runs.
package blobtest

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"io"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/storage/blob"
)

// smallestPart is the least that S3 takes for any part but the last.
const smallestPart = 5 << 20

// Run holds an adapter to the comments of blob.Store. The URLs that it signs must be served.
func Run(t *testing.T, open func(t *testing.T) blob.Store) {
	for _, test := range []struct {
		name string
		run  func(suite)
	}{
		{"put and open", suite.putAndOpen},
		{"a put whose reader fails makes no blob", suite.failedPut},
		{"delete", suite.deleteRemoves},
		{"a download URL serves ranges", suite.download},
		{"a download URL cannot be altered", suite.alteredDownload},
		{"URLs expire", suite.expiry},
		{"parts arrive in any order", suite.uploadInParts},
		{"a part has exactly its length", suite.wrongLength},
		{"a part that was cut off has not arrived", suite.cutOffPart},
		{"a part's URL cannot be altered", suite.alteredPart},
		{"a completed upload never changes", suite.replayAfterComplete},
		{"racing completions all succeed", suite.racingCompletions},
		{"delete ends an unfinished upload", suite.deleteUnfinished},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(suite{t, open(t)}) })
	}
}

type suite struct {
	t     *testing.T
	blobs blob.Store
}

func (s suite) put(content []byte) string {
	s.t.Helper()
	name := blob.NewName(blob.PutPrefix)
	// Callers stream: the reader cannot seek, and does not know its length.
	require.NoError(s.t, s.blobs.Put(s.t.Context(), name, iotest.HalfReader(bytes.NewReader(content))))
	return name
}

// requireContent requires that the blob has this content from the offset on.
func (s suite) requireContent(name string, content []byte, offset int) {
	s.t.Helper()
	body, err := s.blobs.Open(s.t.Context(), name, int64(offset))
	require.NoError(s.t, err)
	defer body.Close()
	got, err := io.ReadAll(body)
	require.NoError(s.t, err)
	s.requireSame(content[offset:], got)
}

func (s suite) requireSame(want, got []byte) {
	s.t.Helper()
	require.Equal(s.t, len(want), len(got), "length")
	require.Equal(s.t, sha256.Sum256(want), sha256.Sum256(got), "hash")
}

func (s suite) requireAbsent(name string) {
	s.t.Helper()
	_, err := s.blobs.Open(s.t.Context(), name, 0)
	require.ErrorIs(s.t, err, blob.ErrNotFound)
}

func (s suite) putAndOpen() {
	for _, size := range []int{1, 64 << 10, 64<<10 + 1, 17<<20 + 3} {
		content := randomBytes(size)
		name := s.put(content)
		for _, offset := range []int{0, size / 2, size - 1} {
			s.requireContent(name, content, offset)
		}
	}
}

func (s suite) failedPut() {
	// A request body that is cut off ends with io.ErrUnexpectedEOF, which is no end of the content.
	for _, failure := range []error{errors.New("the reader broke"), io.ErrUnexpectedEOF} {
		for _, size := range []int{0, 100, 9 << 20} {
			name := blob.NewName(blob.PutPrefix)
			err := s.blobs.Put(s.t.Context(), name, io.MultiReader(bytes.NewReader(randomBytes(size)), iotest.ErrReader(failure)))
			assert.ErrorIs(s.t, err, failure)
			s.requireAbsent(name)
		}
	}
}

func (s suite) deleteRemoves() {
	content := randomBytes(100)
	gone, kept := s.put(content), s.put(content)
	for _, name := range []string{gone, gone, blob.NewName(blob.UploadPrefix)} {
		require.NoError(s.t, s.blobs.Delete(s.t.Context(), name))
		s.requireAbsent(name)
	}
	s.requireContent(kept, content, 0)
}

func randomBytes(size int) []byte {
	content := make([]byte, size)
	rand.Read(content)
	return content
}
