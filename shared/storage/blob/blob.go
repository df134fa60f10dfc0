// Package blob holds bytes that are too large for a record. A blob never changes once it exists.
//
// Adapters report failures as package kv's do.
package blob

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"strings"
	"time"
)

// Errors that adapters return, possibly wrapped.
var (
	ErrNotFound   = errors.New("blob: not found")
	ErrIncomplete = errors.New("blob: parts are missing")
)

// Store holds blobs by name. Names are made by NewName.
type Store interface {
	// Put makes all of r durable under name. It returns r's own error, wrapped, when r fails.
	Put(ctx context.Context, name string, r io.Reader) error

	// Open reads a blob from offset, which is less than its size, to its end. It returns ErrNotFound.
	Open(ctx context.Context, name string, offset int64) (io.ReadCloser, error)

	// Delete removes a blob and any unfinished upload of it. It is no error if there is neither.
	Delete(ctx context.Context, name string) error

	// DownloadURL signs a URL that serves GET, with ranges, for as long as ttl.
	DownloadURL(ctx context.Context, name string, headers DownloadHeaders, ttl time.Duration) (string, error)

	// Begin starts an upload in parts, and returns its id.
	Begin(ctx context.Context, name string) (id string, err error)

	// PartRequest signs a PUT of one part, which accepts only that part's exact length.
	PartRequest(ctx context.Context, u Upload, number int, ttl time.Duration) (SignedRequest, error)

	// Parts returns the numbers of the parts that have arrived whole, in order.
	// It returns ErrNotFound once the upload is completed or deleted.
	Parts(ctx context.Context, u Upload) ([]int, error)

	// Complete turns the parts into the blob, after which no part's URL has any effect.
	// It succeeds again when repeated. It returns ErrIncomplete, or ErrNotFound after a Delete.
	Complete(ctx context.Context, u Upload) error
}

// DownloadHeaders is how a download describes itself.
type DownloadHeaders struct {
	ContentType        string
	ContentDisposition string
}

// SignedRequest is where to PUT a part, and the headers to send with it.
type SignedRequest struct {
	URL     string
	Headers map[string]string
}

// Prefixes of blob names. They differ so that only uploads raise events.
const (
	PutPrefix    = "pastes/"
	UploadPrefix = "uploads/"
)

// NewName returns an unguessable name that says nothing about the paste it is for.
// After the prefix it has only lower-case letters and digits.
func NewName(prefix string) string {
	return prefix + strings.ToLower(rand.Text())
}

// S3 takes at most 10,000 parts, of at least 5 MiB but for the last.
const (
	maxParts = 10_000
	// The least, so that a dropped connection wastes little.
	usualPartSize = 5 << 20
)

// Upload is a blob that a client sends in parts, numbered from 1.
type Upload struct {
	Name     string
	ID       string
	Size     int64
	PartSize int64
}

// PartSizeFor returns the size of the parts in which to send size bytes.
func PartSizeFor(size int64) int64 {
	return usualPartSize * max(1, divideUp(size, usualPartSize*maxParts))
}

// PartCount returns how many parts the upload has.
func (u Upload) PartCount() int { return int(divideUp(u.Size, u.PartSize)) }

// PartLength returns the exact length of one part.
func (u Upload) PartLength(number int) int64 {
	return min(u.PartSize, u.Size-int64(number-1)*u.PartSize)
}

func divideUp(a, b int64) int64 { return (a + b - 1) / b }
