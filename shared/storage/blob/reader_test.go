package blob

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// oneBlob is a store of one blob, which notes where that is opened.
type oneBlob struct {
	Store
	text   string
	opened []int64
}

func (s *oneBlob) Open(_ context.Context, _ string, offset int64) (io.ReadCloser, error) {
	s.opened = append(s.opened, offset)
	return io.NopCloser(strings.NewReader(s.text[offset:])), nil
}

func TestAReaderOpensItsBlobOnceForEachRange(t *testing.T) {
	s := &oneBlob{text: "0123456789"}
	r := NewReader(t.Context(), s, "name", 10)
	size, err := r.Seek(0, io.SeekEnd)
	require.NoError(t, err)
	assert.EqualValues(t, 10, size)

	var read strings.Builder
	for _, offset := range []int64{6, 8, 1} {
		_, err = r.Seek(offset, io.SeekStart)
		require.NoError(t, err)
		_, err = io.CopyN(&read, r, 2)
		require.NoError(t, err)
	}
	require.NoError(t, r.Close())
	assert.Equal(t, "678912", read.String())
	assert.Equal(t, []int64{6, 1}, s.opened)
}

func TestAReaderOfABlobThatIsCutShortFails(t *testing.T) {
	for _, text := range []string{"", "01234"} {
		_, err := io.ReadAll(NewReader(t.Context(), &oneBlob{text: text}, "name", 10))
		assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	}
}
