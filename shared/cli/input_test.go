package cli

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASpoolHoldsNoPlaintextAndReadsFromAnywhere(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	plain := bytes.Repeat([]byte("a secret. "), 10_000)
	in, err := spool(bytes.NewReader(plain), int64(len(plain)))
	require.NoError(t, err)
	defer in.close()

	named, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, named)
	spooled, _, _ := in.Outer()
	onDisk, err := io.ReadAll(io.NewSectionReader(spooled.(spoolFile).file, 0, in.Size()))
	require.NoError(t, err)
	require.Len(t, onDisk, len(plain))
	require.NotContains(t, string(onDisk), "secret")

	for _, offset := range []int64{0, 1, 15, 16, 17, 70_001, in.Size()} {
		tail, err := io.ReadAll(in.From(offset))
		require.NoError(t, err)
		require.True(t, bytes.Equal(plain[offset:], tail), offset)
	}
}

func FuzzSafeName(f *testing.F) {
	for _, name := range []string{"", "../x", `..\x`, ". .", "\x1b", "\xff", strings.Repeat("я", 200) + ".txt"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		safe := safeName(name)
		require.Equal(t, safe, filepath.Base(oneLine(safe)))
		require.NotEqual(t, byte('.'), safe[0])
		require.Less(t, len(safe), 250)
	})
}
