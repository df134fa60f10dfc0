package sqlite

import (
	"cmp"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"snip/shared/domain/fault"
	"snip/shared/storage/diskspace"
)

// Pragmas of every connection. They read the file, so they come after any that says how it is locked.
var commonPragmas = []string{"synchronous=FULL", "fullfsync=ON", "temp_store=MEMORY"}

// Another process may hold the write lock for a moment.
const longBusyTimeout = "busy_timeout=10000"

// conn is one connection, for one goroutine at a time. Its statements take no context, since none runs long.
type conn struct {
	db       *sqlite3.Conn
	prepared map[string]*sqlite3.Stmt
}

// row is a statement that has stepped to a result.
type row = *sqlite3.Stmt

// blob is a string that is bound as a BLOB rather than as TEXT.
type blob string

// connect opens the file at an absolute path.
func connect(path string, pragmas ...string) (*conn, error) {
	options := url.Values{"vfs": {vfsName}, "modeof": {path}, "_pragma": slices.Concat([]string{longBusyTimeout}, pragmas, commonPragmas)}
	// SQLite does not read a plus as a space.
	db, err := sqlite3.Open(fileURI(filepath.ToSlash(path)) + "?" + strings.ReplaceAll(options.Encode(), "+", "%20"))
	if err != nil {
		return nil, classify(err)
	}
	return &conn{db: db, prepared: map[string]*sqlite3.Stmt{}}, nil
}

// fileURI puts no slash before a Windows drive, since the driver would take it for part of the path.
func fileURI(path string) string {
	escaped := (&url.URL{Path: path}).EscapedPath()
	if strings.HasPrefix(path, "/") {
		return "file://" + escaped
	}
	return "file:" + escaped
}

func (c *conn) close() (err error) {
	for _, statement := range c.prepared {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, c.db.Close())
}

// bind returns the query's statement with its arguments, compiling it on first use.
func (c *conn) bind(query string, args []any) (statement *sqlite3.Stmt, err error) {
	if statement = c.prepared[query]; statement == nil {
		if statement, _, err = c.db.PrepareFlags(query, sqlite3.PREPARE_PERSISTENT); err != nil {
			return nil, err
		}
		c.prepared[query] = statement
	}
	for i := 0; i < len(args) && err == nil; i++ {
		switch arg := args[i].(type) {
		case int64:
			err = statement.BindInt64(i+1, arg)
		case string:
			err = statement.BindText(i+1, arg)
		case blob:
			err = statement.BindBlob(i+1, []byte(arg))
		case []byte:
			err = statement.BindBlob(i+1, arg)
		default:
			err = sqlite3.MISMATCH
		}
	}
	return statement, err
}

// exec runs a statement. If that writes rows, it reports whether it changed any.
func (c *conn) exec(query string, args ...any) (changed bool, err error) {
	statement, err := c.bind(query, args)
	if err == nil {
		err = statement.Exec()
	}
	return c.db.Changes() > 0, classify(err)
}

// query hands each of a statement's first rows to visit.
func (c *conn) query(limit int, visit func(row) error, query string, args ...any) error {
	statement, err := c.bind(query, args)
	if err != nil {
		return classify(err)
	}
	for ; limit > 0 && err == nil && statement.Step(); limit-- {
		err = visit(statement)
	}
	return classify(cmp.Or(err, statement.Reset())) // which repeats the error of a step
}

// queryInt returns the first value of a statement's first row, or zero if it has no rows.
func (c *conn) queryInt(query string, args ...any) (value int64, err error) {
	err = c.query(1, func(r row) error {
		value = r.ColumnInt64(0)
		return nil
	}, query, args...)
	return value, err
}

// writeTx runs work holding the write lock, and makes all of its changes durable or none.
func (c *conn) writeTx(work func() error) error {
	if _, err := c.exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	err := work()
	if err == nil {
		err = c.commit()
	}
	if err != nil {
		_, _ = c.exec("ROLLBACK") // fails when SQLite has rolled back by itself, as on a full disk
	}
	return err
}

func (c *conn) wal() (*walFile, error) {
	file, err := c.db.FileControl("", sqlite3.FCNTL_JOURNAL_POINTER)
	wal, isLog := file.(*walFile)
	if !isLog {
		return nil, cmp.Or(err, errors.New("sqlite: this system cannot keep a write-ahead log"))
	}
	return wal, nil
}

func (c *conn) commit() error {
	wal, err := c.wal()
	if err != nil {
		return err
	}
	return wal.coalesce(func() error {
		_, err := c.exec("COMMIT")
		return err
	})
}

// readTx runs reads in one transaction.
func (c *conn) readTx(reads func()) error {
	if _, err := c.exec("BEGIN"); err != nil {
		return err
	}
	reads()
	_, err := c.exec("ROLLBACK")
	return err
}

// classify turns the driver's errors that a caller can act on into faults.
func classify(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sqlite3.FULL), errors.Is(err, sqlite3.IOERR_SHMSIZE):
		return diskspace.Full(err)
	case errors.Is(err, sqlite3.BUSY):
		return &fault.Error{Kind: fault.Unavailable, Message: "another process is holding the records; try again", Cause: err}
	}
	return err
}
