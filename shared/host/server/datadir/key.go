package datadir

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"snip/shared/storage/diskspace"
	"snip/shared/storage/kv/encrypted"
)

// findKey returns the key's file. A directory that has its key inside goes on using it until the key is
// moved to where it is configured to be, so that a new unit or image does not stop an existing server.
func findKey(config Config) string {
	inside := filepath.Join(config.Dir, DefaultKeyFile)
	if config.KeyFile == "" {
		return inside
	}
	if isMissing(config.KeyFile) && !isMissing(inside) {
		slog.Warn("the encryption key is still beside the data that it protects; move it", "from", inside, "to", config.KeyFile)
		return inside
	}
	return config.KeyFile
}

// loadKey reads the key. It makes one only while there are no records, which a new key could not read.
func loadKey(keyFile, recordsFile string) ([]byte, error) {
	if isMissing(recordsFile) && isMissing(keyFile) {
		if err := createKey(keyFile); err != nil {
			return nil, fmt.Errorf("making the encryption key %s: %w; put one there, from \"openssl rand -hex 32\", and keep a copy", keyFile, err)
		}
	}
	text, err := os.ReadFile(keyFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the encryption key %s is missing, and %s cannot be read without it; restore the key, or say where it is", keyFile, recordsFile)
	} else if err != nil {
		return nil, fmt.Errorf("reading the encryption key: %w", err)
	}
	key, err := hex.DecodeString(strings.TrimSpace(string(text)))
	if err != nil || len(key) != encrypted.SecretSize {
		return nil, fmt.Errorf("the encryption key %s must be %d hexadecimal digits", keyFile, 2*encrypted.SecretSize)
	}
	return key, nil
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// createKey writes a whole key or none. Of two processes that start together, the first wins.
func createKey(path string) error {
	dir := filepath.Dir(path)
	if err := diskspace.MakeDir(dir); err != nil {
		return err
	}
	temp, err := diskspace.CreateTemp(dir)
	if err != nil {
		return err
	}
	key := make([]byte, encrypted.SecretSize)
	rand.Read(key)
	_, err = fmt.Fprintf(temp, "%x\n", key)
	if err = diskspace.Finish(temp, err); err == nil {
		err = os.Link(temp.Name(), path) // unlike a rename, never replaces
	}
	if errors.Is(err, fs.ErrExist) {
		err = nil
	}
	return errors.Join(err, os.Remove(temp.Name()), diskspace.SyncDir(dir))
}
