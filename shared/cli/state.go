package cli

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
)

// state is the directory of what the user's commands remember. Each value is a file of its own that
// is replaced whole, so commands need no lock to share it, and none reads more than it needs.
type state struct {
	dir string
	err error // why there is no directory
}

func userState() state {
	if dir := os.Getenv("SNIP_CONFIG_DIR"); dir != "" {
		return state{dir: dir}
	}
	dir, err := os.UserConfigDir()
	return state{filepath.Join(dir, "snip"), err}
}

const (
	lastServerFile = "server.json"
	uploadsFolder  = "uploads"
)

func keyFile(origin string) string { return fileFor("keys", origin, "") }

// fileFor names a file by a hash, since ids and paths can hold anything.
func fileFor(folder, origin, name string) string {
	sum := sha256.Sum256([]byte(origin + "\x00" + name))
	return filepath.Join(folder, hex.EncodeToString(sum[:16])+".json")
}

// load returns what was saved in a file, or the zero value if nothing was.
func load[T any](s state, file string) (value T, err error) {
	if s.err != nil {
		return value, nil //nolint:nilerr // Nothing can have been saved without a directory.
	}
	path := filepath.Join(s.dir, file)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return value, nil
	} else if err != nil {
		return value, err
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return value, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return value, nil
}

// prepare returns a file's path, having made its folder.
func (s state) prepare(file string) (string, error) {
	if s.err != nil {
		return "", s.err
	}
	path := filepath.Join(s.dir, file)
	return path, os.MkdirAll(filepath.Dir(path), 0o700)
}

func (s state) save(file string, value any) error {
	path, err := s.prepare(file)
	if err != nil {
		return err
	}
	return replaceFile(path, func(f *os.File) error {
		return errors.Join(json.MarshalWrite(f, value), f.Sync())
	})
}

func (s state) remove(file string) error {
	if s.err == nil {
		if err := os.Remove(filepath.Join(s.dir, file)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// replaceFile puts a file that only its owner can read at path, once write has succeeded.
func replaceFile(path string, write func(*os.File) error) error {
	temporary, err := writeTemporary(filepath.Dir(path), write)
	if err != nil {
		return err
	}
	if err := os.Rename(temporary, path); err != nil {
		return errors.Join(err, os.Remove(temporary))
	}
	return nil
}

// writeTemporary returns the path of a new file in dir. It leaves none if write fails.
func writeTemporary(dir string, write func(*os.File) error) (string, error) {
	f, err := os.CreateTemp(dir, ".snip-*")
	if err != nil {
		return "", err
	}
	if err := errors.Join(write(f), f.Close()); err != nil {
		return "", errors.Join(err, os.Remove(f.Name()))
	}
	return f.Name(), nil
}
