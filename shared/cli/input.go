package cli

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
)

// maxInlineBytes is the most that goes in one request: in base64 it is well within a JSON body's 4 MiB.
const maxInlineBytes = 2 << 20

// stdinArgument stands for standard input among file names.
const stdinArgument = "-"

var errEmpty = errors.New("there is nothing to paste: the input is empty")

// Two letters at least, since C: is a drive.
var scheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+:`)

// isURL reports whether an argument is a link's target. A file with a colon in its name is still a file.
func isURL(argument string) bool {
	_, err := os.Lstat(argument)
	return err != nil && scheme.MatchString(argument)
}

// openArgument opens a file, or standard input.
func openArgument(argument string) (*os.File, error) {
	if argument == stdinArgument {
		return os.Stdin, nil
	}
	return os.Open(argument)
}

// input is the plaintext of a paste.
type input struct {
	*io.SectionReader
	// A later command that finds both the same has the same bytes, as far as it can tell without reading them.
	location, version string

	file  *os.File // the user's, if that is read in place
	close func()
}

func (in *input) From(offset int64) io.Reader {
	return io.NewSectionReader(in, offset, in.Size()-offset)
}

func memoryInput(data []byte) *input {
	return &input{SectionReader: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), close: func() {}}
}

// readInput reads a large file in place, and anything else into memory or a spool.
// It asks for largest, the most that the server takes, only if a stream turns out long.
func (a *App) readInput(ctx context.Context, f *os.File, largest func() (int64, error)) (*input, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if f != os.Stdin && info.Mode().IsRegular() && info.Size() > maxInlineBytes {
		path, err := filepath.Abs(f.Name())
		return &input{io.NewSectionReader(f, 0, info.Size()), path, versionOf(info), f, func() {}}, err
	}
	start, err := readUpTo(ctx, f, maxInlineBytes+1)
	if err != nil || len(start) <= maxInlineBytes {
		return memoryInput(start), err
	}
	limit, err := largest()
	if err != nil {
		return nil, err
	}
	progress := a.Progress("reading", 0)
	defer progress.Close()
	return await(ctx, func() (*input, error) {
		return spool(io.TeeReader(io.MultiReader(bytes.NewReader(start), f), progress), limit)
	})
}

func readUpTo(ctx context.Context, r io.Reader, limit int64) ([]byte, error) {
	return await(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(r, limit)) })
}

func versionOf(info os.FileInfo) string { return fmt.Sprint(info.Size(), info.ModTime().UnixNano()) }

// changed reports whether the user's file was written to since it was opened.
func (in *input) changed() bool {
	if in.file == nil {
		return false
	}
	info, err := in.file.Stat()
	return err != nil || versionOf(info) != in.version
}

// spool holds a stream in a temporary file, because an upload must state its size first.
// The file is encrypted with a key that only this process has, so a crash leaves no plaintext.
func spool(stream io.Reader, limit int64) (*input, error) {
	var key [32]byte
	rand.Read(key[:])
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	f, err := os.CreateTemp("", "snip-spool-*")
	if err != nil {
		return nil, err
	}
	// Without a name it goes when the process does. Windows refuses until it is closed.
	unlinked := os.Remove(f.Name()) == nil
	discard := func() {
		if _ = f.Close(); !unlinked {
			_ = os.Remove(f.Name()) // what stays is unreadable
		}
	}

	spooled, hash := spoolFile{f, block}, sha256.New()
	size, err := io.Copy(cipher.StreamWriter{S: spooled.keystream(0), W: f}, io.TeeReader(io.LimitReader(stream, limit+1), hash))
	if err == nil && size > limit {
		err = fmt.Errorf("the input is over %s, the largest paste that this server takes from you", formatBytes(limit))
	}
	if err != nil {
		discard()
		return nil, err
	}
	return &input{SectionReader: io.NewSectionReader(spooled, 0, size), location: string(hash.Sum(nil)), close: discard}, nil
}

type spoolFile struct {
	file  *os.File
	block cipher.Block
}

func (s spoolFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := s.file.ReadAt(p, offset)
	s.keystream(offset).XORKeyStream(p[:n], p[:n])
	return n, err
}

func (s spoolFile) keystream(offset int64) cipher.Stream {
	var counter, skipped [aes.BlockSize]byte
	binary.BigEndian.PutUint64(counter[8:], uint64(offset/aes.BlockSize))
	stream := cipher.NewCTR(s.block, counter[:])
	stream.XORKeyStream(skipped[:], skipped[:offset%aes.BlockSize])
	return stream
}
