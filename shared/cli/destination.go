package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"snip/shared/domain/item"
)

// writeTo runs write on standard output, a file, or a new file in a directory under
// the name that write returns. A file appears only whole, and only if write succeeds.
func (a *App) writeTo(path string, write func(io.Writer) (name string, err error)) error {
	unnamed := func(w io.Writer) error {
		_, err := write(w)
		return err
	}
	if isStdout(path) {
		return unnamed(a.Stdout)
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case info.IsDir():
		return a.writeInto(path, write)
	case info.Mode().IsRegular():
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	default: // a device or a pipe is written to, never replaced
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(unnamed(f), f.Close())
	}
	return replaceFile(path, func(f *os.File) error { return unnamed(f) })
}

func (a *App) writeInto(dir string, write func(io.Writer) (string, error)) error {
	var name string
	temporary, err := writeTemporary(dir, func(f *os.File) (err error) {
		name, err = write(f)
		return err
	})
	if err != nil {
		return err
	}
	path, err := createUnique(dir, safeName(name))
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		return fmt.Errorf("%w; the download is in %s", err, temporary)
	}
	return a.Print(path, path)
}

// createUnique makes an empty file under a name that is free: the sender chose it, so it must replace nothing.
func createUnique(dir, name string) (string, error) {
	extension := filepath.Ext(name)
	for attempt, path := 1, filepath.Join(dir, name); ; attempt++ {
		f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if err == nil {
			return path, f.Close()
		} else if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		path = filepath.Join(dir, fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, extension), attempt, extension))
	}
}

// safeName turns a sender's text into a name that this system can give a file.
func safeName(name string) string {
	const longest = 240 // of 255 bytes, leaving room for a number
	name = strings.ReplaceAll(item.SafeFileName(name), string(unicode.ReplacementChar), "_")
	name = strings.Trim(strings.ToValidUTF8(name[max(0, len(name)-longest):], ""), ". ")
	if !filepath.IsLocal(name) {
		return "paste"
	}
	return name
}
