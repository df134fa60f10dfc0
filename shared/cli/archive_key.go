package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"filippo.io/age"
)

const archiveKeyFile = "archive.key"

// archiveKey is the key that archives are encrypted with. A server encrypts what it stores, so a copy of that is encrypted too.
type archiveKey struct {
	ArchiveKey string `env:"SNIP_ARCHIVE_KEY" placeholder:"FILE" predictor:"file" help:"The file with an archive's key. Default: archive.key in snip's configuration directory."`
}

type encryptionFlags struct {
	archiveKey
	Recipient   string `xor:"encryption" placeholder:"age1pq1…" help:"Encrypt the archive to this age public key, so that this machine need not hold the secret one."`
	Unencrypted bool   `xor:"encryption" help:"Do not encrypt the archive. Whoever reads it then reads every item."`
}

func (k archiveKey) path(app *App) (string, error) {
	if k.ArchiveKey != "" {
		return k.ArchiveKey, nil
	}
	return app.state.prepare(archiveKeyFile)
}

// identities returns a function that reads the key, for an archive that turns out to need one.
func (k archiveKey) identities(app *App) func() ([]age.Identity, error) {
	return func() ([]age.Identity, error) {
		path, err := k.path(app)
		if err != nil {
			return nil, err
		}
		identities, err := readIdentities(path)
		if err != nil {
			return nil, fmt.Errorf("the archive is encrypted; give --archive-key the %s that it was made with: %w", archiveKeyFile, err)
		}
		return identities, nil
	}
}

func readIdentities(path string) ([]age.Identity, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // It is only read.
	return age.ParseIdentities(f)
}

// encryption is what an archive is encrypted to.
type encryption struct {
	recipients []age.Recipient
	keyFile    string // empty unless this machine has the key
	isNew      bool
}

// load makes the default key if there is none. A key that the user names must exist:
// one made at a mistyped path would not be the one that they have kept a copy of.
func (e encryptionFlags) load(app *App) (enc encryption, err error) {
	switch {
	case e.Unencrypted:
		return enc, nil
	case e.Recipient != "":
		enc.recipients, err = age.ParsePostQuantumRecipients(strings.NewReader(e.Recipient))
		return enc, err
	}
	if enc.keyFile, err = e.path(app); err != nil {
		return enc, err
	}
	identities, err := readIdentities(enc.keyFile)
	if enc.isNew = errors.Is(err, fs.ErrNotExist) && e.ArchiveKey == ""; enc.isNew {
		if err = makeArchiveKey(enc.keyFile); err == nil {
			identities, err = readIdentities(enc.keyFile)
		}
	}
	if err != nil {
		return enc, fmt.Errorf("the archive's key: %w", err)
	}
	identity, ok := identities[0].(*age.HybridIdentity)
	if !ok {
		return enc, fmt.Errorf("%s does not begin with a key like those of age-keygen -pq", enc.keyFile)
	}
	enc.recipients = []age.Recipient{identity.Recipient()}
	return enc, nil
}

// printKeyReminder writes the last note of a backup, since a key that is lost with the machine takes every backup with it.
func (enc encryption) printKeyReminder(app *App) {
	switch {
	case enc.isNew:
		app.Notef("A NEW KEY WAS MADE, AND THE ARCHIVE CANNOT BE RESTORED WITHOUT IT.\n\n    %s\n\n"+
			"Copy that file off this machine now, and keep it apart from the archives. Later ones use it too.", enc.keyFile)
	case enc.keyFile != "":
		app.Notef("the archive can be read only with the key in %s; keep a copy of that file off this machine", enc.keyFile)
	}
}

// makeArchiveKey never replaces a key, not even one that another command made a moment ago.
func makeArchiveKey(path string) error {
	identity, err := age.GenerateHybridIdentity()
	if err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = fmt.Fprintf(f, "# public key: %s\n%s\n", identity.Recipient(), identity)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
