package contentstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/minio/minlz"

	"snip/shared/budget"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/storage/blob"
)

// SignedURLTTL is how long a signed upload or download URL can be used.
const SignedURLTTL = 15 * time.Minute

// Bytes returns a revision's bytes, which the caller must not change. It is for
// content that the caller has been granted, and that is small enough to hold.
func (s *Store) Bytes(ctx context.Context, c *item.Content) ([]byte, error) {
	// With room for the stream, since others may be waiting for the same load.
	need := c.Size
	if c.Blob.Name != "" {
		need = max(need, budget.Stream)
	}
	if err := budget.Reserve(ctx, need); err != nil {
		return nil, err
	}
	sum := [32]byte(c.SHA256)
	if data, ok := s.cache.GetIfPresent(sum); ok {
		return data, nil
	}
	return s.cache.Get(context.WithoutCancel(ctx), sum, otter.LoaderFunc[[32]byte, []byte](func(ctx context.Context, _ [32]byte) ([]byte, error) {
		return s.Load(ctx, c)
	}))
}

// Load is Bytes without the cache.
func (s *Store) Load(ctx context.Context, c *item.Content) ([]byte, error) {
	if c.Blob.Name == "" {
		return minlz.Decode(nil, c.Inline)
	}
	data := make([]byte, c.Size)
	return data, s.readBlob(ctx, c.Blob, 0, data)
}

// readBlob fails with an internal error if the blob is missing, since the item that names it says that it is not.
func (s *Store) readBlob(ctx context.Context, ref item.BlobRef, offset int64, into []byte) error {
	blobs, err := s.Blobs(ref)
	if err != nil {
		return err
	}
	body, err := blobs.Open(ctx, ref.Name, offset)
	if err == nil {
		defer body.Close()
		_, err = io.ReadFull(body, into)
	}
	if errors.Is(err, blob.ErrNotFound) {
		cause := fmt.Errorf("blob %s: %w", ref.Name, err)
		return &fault.Error{Kind: fault.Internal, Message: "this paste's bytes are missing from the server's storage", Cause: cause}
	}
	return err
}

// CheckStored reads a blob's last byte, so that a loss is known before a response begins.
func (s *Store) CheckStored(ctx context.Context, c *item.Content) error {
	return s.readBlob(ctx, c.Blob, c.Size-1, make([]byte, 1))
}

// Stream returns the bytes of content over item.MaxInMemoryBytes, which are always in a blob.
func (s *Store) Stream(ctx context.Context, c *item.Content) (io.ReadSeekCloser, error) {
	if err := budget.Reserve(ctx, budget.Stream); err != nil {
		return nil, err
	}
	blobs, err := s.Blobs(c.Blob)
	if err != nil {
		return nil, err
	}
	return blob.NewReader(ctx, blobs, c.Blob.Name, c.Size), nil
}

// DownloadURL signs a URL for content over item.MaxInMemoryBytes.
func (s *Store) DownloadURL(ctx context.Context, c *item.Content, headers blob.DownloadHeaders) (string, error) {
	blobs, err := s.Blobs(c.Blob)
	if err != nil {
		return "", err
	}
	return blobs.DownloadURL(ctx, c.Blob.Name, headers, SignedURLTTL)
}

// DownloadOrigins returns the origins that signed URLs lead to, which it learns by signing one for each region.
func (s *Store) DownloadOrigins(ctx context.Context) ([]string, error) {
	var origins []string
	for _, r := range s.regions.All() {
		sample := &item.Content{Blob: item.BlobRef{Region: r.Digit, Name: blob.NewName(blob.PutPrefix)}}
		signed, err := s.DownloadURL(ctx, sample, blob.DownloadHeaders{})
		if err != nil {
			return nil, err
		}
		address, err := url.Parse(signed)
		if err != nil {
			return nil, err
		}
		origins = append(origins, address.Scheme+"://"+address.Host)
	}
	return origins, nil
}
