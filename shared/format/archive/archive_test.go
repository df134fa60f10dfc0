package archive_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
	"snip/shared/format/archive"
)

var (
	large = strings.Repeat("0123456789", 110_000)
	link  = apitypes.Entry{Item: &apitypes.SavedItem{ID: "Menu", Alias: true, Kind: item.Link, Revision: 1, URL: "https://example.com/", MaxViews: 2, Views: 1}}
	paste = func() apitypes.Entry {
		sum := sha256.Sum256([]byte(large))
		return apitypes.Entry{
			Item:     &apitypes.SavedItem{ID: "dump", Kind: item.Paste, Revision: 1},
			Revision: &apitypes.SavedRevision{Number: 1, Size: int64(len(large)), SHA256: hex.EncodeToString(sum[:])},
		}
	}()
)

func write(t *testing.T, fill func(*archive.Writer), to ...age.Recipient) []byte {
	var file bytes.Buffer
	w, err := archive.NewWriter(&file, archive.Header{Version: apitypes.ArchiveFormat, Server: "https://s.test", Created: time.Unix(0, 0)}, to...)
	require.NoError(t, err)
	fill(w)
	require.NoError(t, w.Finish())
	return file.Bytes()
}

// read returns the entries and the large revisions' bytes, up to the first error but io.EOF.
func read(file []byte, keys ...age.Identity) (entries []apitypes.Entry, content string, err error) {
	r, err := archive.NewReader(bytes.NewReader(file), func() ([]age.Identity, error) { return keys, nil })
	if err != nil {
		return nil, "", err
	}
	for {
		entry, err := r.Next()
		if errors.Is(err, io.EOF) {
			return entries, content, nil
		} else if err != nil {
			return entries, content, err
		}
		data, err := io.ReadAll(r)
		if entries = append(entries, entry); err == nil {
			content += string(data)
		} else if !errors.Is(err, archive.ErrWithdrawn) {
			return entries, content, err
		}
	}
}

func compress(text string) []byte { return zstd.EncodeTo(nil, []byte(text)) }

func TestAnArchiveReadsBackOnlyWhenWhole(t *testing.T) {
	key, err := age.GenerateHybridIdentity()
	require.NoError(t, err)
	for name, to := range map[string][]age.Recipient{"plain": nil, "encrypted": {key.Recipient()}} {
		t.Run(name, func(t *testing.T) {
			file := write(t, func(w *archive.Writer) {
				require.NoError(t, errors.Join(w.Add(paste), w.AddBytes(strings.NewReader(large)), w.Add(link)))
			}, to...)
			assert.True(t, archive.Recognise(file[:archive.MagicBytes]))
			entries, content, err := read(file, key)
			require.NoError(t, err)
			assert.Equal(t, []apitypes.Entry{paste, link}, entries)
			assert.True(t, content == large)

			file = write(t, func(w *archive.Writer) { require.NoError(t, w.Add(link)) }, to...)
			for length := range file {
				_, _, err := read(file[:length], key)
				require.Error(t, err, "cut to %d bytes", length)
			}
		})
	}
}

func TestAPasteMayBeWithdrawnInTheMiddleOfItsBytes(t *testing.T) {
	withdrawal := apitypes.Entry{Item: paste.Item, Withdrawn: true}
	entries, content, err := read(write(t, func(w *archive.Writer) {
		require.NoError(t, w.Add(paste))
		dropped := io.MultiReader(strings.NewReader(large[:1<<20]), iotest.ErrReader(io.ErrUnexpectedEOF))
		require.ErrorIs(t, w.AddBytes(dropped), io.ErrUnexpectedEOF)
		require.NoError(t, errors.Join(w.Add(withdrawal), w.Add(link)))
	}))
	require.NoError(t, err)
	assert.Equal(t, []apitypes.Entry{paste, withdrawal, link}, entries)
	assert.Empty(t, content)
}

func TestRandomBytesBarelyGrow(t *testing.T) {
	noise := io.LimitReader(rand.NewChaCha8([32]byte{}), 1e6)
	assert.Less(t, len(write(t, func(w *archive.Writer) { require.NoError(t, w.AddBytes(noise)) })), 1_030_000)
}

func TestLargeBytesAreChecked(t *testing.T) {
	for content, want := range map[string]string{large[1:]: "add up", large + "!": "add up", "!" + large[1:]: "match their hash"} {
		_, _, err := read(write(t, func(w *archive.Writer) {
			require.NoError(t, errors.Join(w.Add(paste), w.AddBytes(strings.NewReader(content))))
		}))
		assert.ErrorContains(t, err, want)
	}
}

const (
	header = `{"snip_archive":1,"server":"https://s.test","created_at":"2030-01-01T00:00:00Z"}` + "\n"
	menu   = `{"item":{"id":"Menu","is_alias":true,"kind":"link","revision":1,"max_views":2,"views_spent":1,"url":"https://example.com/"}}` + "\n"
	end    = `{"end":true}` + "\n"
)

func TestTheFormat(t *testing.T) {
	entries, _, err := read(compress(header + menu + end))
	require.NoError(t, err)
	assert.Equal(t, []apitypes.Entry{link}, entries)

	for text, want := range map[string]string{
		header + menu:                         "line 3: its last line is missing",
		header + end + menu:                   "more after its end",
		header + `{"bytes":"AA=="}`:           "belong to no paste",
		header + `{"item":{"new_gate":true}}`: "new_gate",
		header + strings.Repeat(" ", 4<<20):   "too long",
		`{"snip_archive":3,"more":true}`:      "upgrade snip",
		`{}`:                                  "not a snip archive",
	} {
		_, _, err := read(compress(text))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzReader(f *testing.F) {
	f.Add(header + menu + end)
	f.Add(header + `{"item":{"id":"a"},"revision":{"size":2000000}}` + "\n" + `{"bytes":"AA=="}` + "\n" + `{"withdrawn":true}` + "\n" + end)
	f.Fuzz(func(t *testing.T, text string) {
		_, _, _ = read([]byte(text)) // as the file itself, it must only not panic
		file := compress(text)
		if _, _, err := read(file); err == nil {
			_, _, err = read(file[:len(file)-1])
			require.Error(t, err, "a cut went unnoticed")
		}
	})
}
