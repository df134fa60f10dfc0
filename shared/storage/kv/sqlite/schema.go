package sqlite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Format is the version of the data directory's layout, kept in the file's user_version.
const Format = 1

// ErrWrongKey says that the file was encrypted with another key.
var ErrWrongKey = errors.New("the encryption key is not the one that this data was written with")

// Rows are appended in the order of their ids and found through a narrow index, so
// that an insert dirties one page at random whatever the size of its value.
// The column reclaim is a record's ExpiresAt, and sealed its Value as package encrypted writes it.
const schema = `
CREATE TABLE records (
	id        INTEGER PRIMARY KEY,
	partition BLOB,    -- keyed hash
	sort      TEXT,
	version   INTEGER,
	reclaim   INTEGER, -- Unix time, or NULL
	sealed    BLOB     -- the true partition key and the value, encrypted
);
CREATE UNIQUE INDEX records_by_key ON records (partition, sort);
CREATE INDEX records_by_reclaim ON records (reclaim) WHERE reclaim IS NOT NULL;
CREATE TABLE encryption (fingerprint BLOB NOT NULL);
`

// initSchema sets up a new file, and checks that any other is of this format and this key.
// It writes nothing to an existing file, which therefore opens on a full disk.
func initSchema(c *conn, fingerprint []byte) error {
	format, err := formatOf(c)
	if err == nil && format == 0 {
		format, err = create(c, fingerprint)
	}
	if err != nil {
		return err
	}
	if format > Format {
		return fmt.Errorf("the data has format %d, and this snip reads only up to format %d; run a newer snip", format, Format)
	}
	matches, err := c.queryInt("SELECT fingerprint = ? FROM encryption", fingerprint)
	if err == nil && matches == 0 {
		return ErrWrongKey
	}
	return err
}

// IsBlank reports whether Open would take the file at path for a new one. It changes
// nothing, whereas opening an empty file deletes the log beside it.
func IsBlank(path string) (bool, error) {
	const pageBytes = 4096
	size, err := sizeOf(path)
	if err != nil || size == 0 {
		return err == nil, err
	}
	// Until the log is first copied in, the file is one page that names no table.
	logged, err := sizeOf(path + "-wal")
	return err == nil && size <= pageBytes && logged == 0, err
}

func sizeOf(path string) (int64, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func formatOf(c *conn) (int64, error) { return c.queryInt("PRAGMA user_version") }

func create(c *conn, fingerprint []byte) (format int64, err error) {
	err = c.writeTx(func() error {
		// Another process may have got there first.
		if format, err = formatOf(c); err != nil || format != 0 {
			return err
		}
		format = Format
		return classify(c.db.Exec(fmt.Sprintf("%s INSERT INTO encryption VALUES (x'%x'); PRAGMA user_version = %d", schema, fingerprint, Format)))
	})
	return format, err
}
