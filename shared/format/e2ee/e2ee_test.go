package e2ee

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// The vectors were made with WebCrypto.
const (
	vectorKey   = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8"
	shortVector = "736e697065326501a0a1a2a3a4a5a6a7a8a9aaabacadaeaf2f78790e89a7202d6a3cab7be68b2a78d071434f0c64d69025b6d1dd1d2016c1562e108d36aba3667e98"
	longDigest  = "24dcc84ccbe8f4bce2a4648a0e170e87fd86b95917a37edb5f9df53bc83156f1"
)

var (
	key, _ = ParseKey(vectorKey)
	salt   = Salt{0xa0, 0xa1, 0xa2, 0xa3, 0xa4, 0xa5, 0xa6, 0xa7, 0xa8, 0xa9, 0xaa, 0xab, 0xac, 0xad, 0xae, 0xaf}
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func encrypt(t require.TestingT, salt Salt, name string, content []byte) (*Ciphertext, []byte) {
	encrypted, err := Encrypt(key, salt, name, bytes.NewReader(content), int64(len(content)))
	require.NoError(t, err)
	ciphertext, err := io.ReadAll(encrypted.From(0))
	require.NoError(t, err)
	return encrypted, ciphertext
}

func decrypt(key Key, ciphertext io.Reader) (string, []byte, error) {
	name, r, err := Decrypt(key, ciphertext)
	if err != nil {
		return "", nil, err
	}
	content, err := io.ReadAll(r)
	return name, content, err
}

func randomBytes(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return content
}

// nearChunkEnds draws content that, with the name, ends at or around a chunk's end.
func nearChunkEnds(t *rapid.T, name string) []byte {
	size := rapid.IntRange(0, 3).Draw(t, "chunks")*chunkSize + rapid.IntRange(-3, 3).Draw(t, "over")
	return randomBytes(max(0, size-nameLengthSize-len(name)))
}

func TestDocumentedVectors(t *testing.T) {
	_, short := encrypt(t, salt, "hi.txt", []byte("hello\n"))
	require.Equal(t, shortVector, hex.EncodeToString(short))
	_, long := encrypt(t, salt, "", make([]byte, 200_000))
	require.Equal(t, longDigest, fmt.Sprintf("%x", sha256.Sum256(long)))

	page, err := os.ReadFile("../../../docs/encryption.md")
	require.NoError(t, err)
	for _, value := range []string{vectorKey, shortVector, longDigest} {
		require.Contains(t, string(page), value)
	}
}

func TestRoundTripAndRandomAccess(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.String().Draw(t, "name")
		content := nearChunkEnds(t, name)
		encrypted, ciphertext := encrypt(t, salt, name, content)
		require.EqualValues(t, len(ciphertext), encrypted.Size())

		offset := rapid.IntRange(0, len(ciphertext)).Draw(t, "offset")
		tail, err := io.ReadAll(encrypted.From(int64(offset)))
		require.NoError(t, err)
		require.True(t, bytes.Equal(ciphertext[offset:], tail))

		gotName, got, err := decrypt(key, iotest.DataErrReader(iotest.HalfReader(bytes.NewReader(ciphertext))))
		require.NoError(t, err)
		require.Equal(t, name, gotName)
		require.True(t, bytes.Equal(content, got))
	})
}

func TestNameLength(t *testing.T) {
	longest := string(bytes.Repeat([]byte("n"), 1<<16-1))
	_, ciphertext := encrypt(t, salt, longest, []byte("x"))
	name, content, err := decrypt(key, bytes.NewReader(ciphertext))
	require.NoError(t, err)
	require.Equal(t, longest+"x", name+string(content))

	_, err = Encrypt(key, salt, longest+"n", nil, 0)
	require.ErrorContains(t, err, "at most 65535 bytes")
}

func TestAnyFlipOrCutIsRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		content := nearChunkEnds(t, "")
		_, ciphertext := encrypt(t, salt, "", content)
		at := rapid.IntRange(0, len(ciphertext)-1).Draw(t, "at")
		flipped := slices.Clone(ciphertext)
		flipped[at] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
		for _, changed := range [][]byte{flipped, ciphertext[:at]} {
			_, got, err := decrypt(key, bytes.NewReader(changed))
			require.Error(t, err)
			require.True(t, bytes.HasPrefix(content, got))
		}
	})
}

func TestRearrangedChunksAreRefused(t *testing.T) {
	content := randomBytes(3*chunkSize - nameLengthSize)
	_, ciphertext := encrypt(t, salt, "", content)
	_, revised := encrypt(t, NewSalt(), "", content)
	header, c := ciphertext[:headerSize], slices.Collect(slices.Chunk(ciphertext[headerSize:], encryptedChunkSize))
	for change, chunks := range map[string][][]byte{
		"none left":             {},
		"last dropped":          {c[0], c[1]},
		"middle dropped":        {c[0], c[2]},
		"swapped":               {c[1], c[0], c[2]},
		"last repeated":         {c[0], c[1], c[2], c[2]},
		"byte added":            {c[0], c[1], c[2], {0}},
		"from another revision": {c[0], revised[headerSize+encryptedChunkSize:][:encryptedChunkSize], c[2]},
	} {
		_, _, err := decrypt(key, bytes.NewReader(slices.Concat(header, bytes.Join(chunks, nil))))
		require.ErrorIs(t, err, ErrDamaged, change)
	}
	_, _, err := decrypt(NewKey(), bytes.NewReader(ciphertext))
	require.ErrorIs(t, err, ErrDamaged)
}

func TestChangedBytesGetAnotherNonce(t *testing.T) {
	_, before := encrypt(t, salt, "", []byte("draft one"))
	_, after := encrypt(t, salt, "", []byte("draft two"))
	require.NotEqual(t, before[headerSize:][:nonceSize], after[headerSize:][:nonceSize])
}

func TestFailuresOfTheSourceAreNotEnds(t *testing.T) {
	encrypted, err := Encrypt(key, salt, "", bytes.NewReader(randomBytes(chunkSize-nameLengthSize)), 2*chunkSize)
	require.NoError(t, err)
	_, err = io.ReadAll(encrypted.From(0))
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)

	broken := errors.New("broken")
	_, ciphertext := encrypt(t, salt, "", []byte("whole"))
	_, _, err = decrypt(key, io.MultiReader(bytes.NewReader(ciphertext), iotest.ErrReader(broken)))
	require.ErrorIs(t, err, broken)
}

func FuzzDecrypt(f *testing.F) {
	_, genuine := encrypt(f, salt, "hi.txt", []byte("hello\n"))
	f.Add(genuine)
	f.Add([]byte(magic))
	f.Fuzz(func(t *testing.T, ciphertext []byte) {
		_, _, err := decrypt(key, bytes.NewReader(ciphertext))
		require.Equal(t, bytes.Equal(ciphertext, genuine), err == nil)
	})
}

func FuzzParseKey(f *testing.F) {
	f.Add(vectorKey)
	f.Add(vectorKey[1:])
	f.Fuzz(func(t *testing.T, fragment string) {
		parsed, err := ParseKey(fragment)
		if err != nil {
			require.ErrorIs(t, err, ErrKey)
			return
		}
		require.GreaterOrEqual(t, len(fragment), len(vectorKey))
		again, err := ParseKey(parsed.Fragment())
		require.NoError(t, err)
		require.Equal(t, parsed, again)
	})
}
