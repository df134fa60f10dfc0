package cli

import (
	"bytes"
	"crypto/pbkdf2"
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"snip/shared/client"
	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

// journal lets the upload of one input to one server outlive the command that began it.
// The server knows which parts it has, so nothing is written as they go.
type journal struct {
	state       state
	file        string
	fingerprint []byte
	lock        *flock.Flock
	err         error
	entry       journalEntry
}

type journalEntry struct {
	Fingerprint []byte  `json:"fingerprint"`
	ID          string  `json:"id"`
	Ref         string  `json:"ref,omitzero"`
	Token       string  `json:"token"`
	Secret      *secret `json:"secret,omitzero"`
}

// openJournal never fails, since an upload can do without.
func (a *App) openJournal(c *client.Client, in *input, options item.Options) *journal {
	j := &journal{state: a.state, file: fileFor(uploadsFolder, c.Origin, in.location)}
	j.err = j.open(c.Credential, in.version, options)
	return j
}

func (j *journal) open(key, version string, options item.Options) error {
	path, err := j.state.prepare(j.file)
	if err != nil {
		return err
	}
	removeStaleJournals(filepath.Dir(path))

	j.lock = flock.New(path+".lock", flock.SetPermissions(0o600))
	if locked, err := j.lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return errors.New("another command is sending the same input")
	}

	request, err := json.Marshal([]any{key, version, options})
	if err != nil {
		return err
	}
	rounds := 1
	if options.Password.Given { // so that the fingerprint is no quick way to guess it
		rounds = 600_000
	}
	if j.fingerprint, err = pbkdf2.Key(sha256.New, string(request), []byte(j.file), rounds, sha256.Size); err != nil {
		return err
	}
	j.entry, err = load[journalEntry](j.state, j.file)
	return err
}

// removeStaleJournals removes the journals of uploads that were never resumed. What it cannot remove does no harm.
func removeStaleJournals(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 2*item.UploadTTL {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}

// matches reports whether the entry was made for the same bytes, options and key.
func (j *journal) matches() bool { return bytes.Equal(j.entry.Fingerprint, j.fingerprint) }

func (j *journal) resumable() bool { return j.err == nil }

func (j *journal) begin(paste apitypes.Item) error {
	j.entry.Fingerprint, j.entry.ID, j.entry.Ref, j.entry.Token = j.fingerprint, paste.ID, paste.Ref, paste.Token
	if j.resumable() {
		j.err = j.state.save(j.file, j.entry)
	}
	return j.err
}

func (j *journal) finish() error {
	if !j.resumable() {
		return nil
	}
	return j.state.remove(j.file)
}

func (j *journal) close() {
	if j.lock != nil {
		_ = j.lock.Close() // the lock ends with the process anyway
	}
}
