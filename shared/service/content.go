package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"
	"github.com/maypok86/otter/v2"
	"github.com/minio/minlz"

	"snip/shared/budget"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/storage/blob"
)

// SignedURLTTL is how long a signed upload or download URL can be used.
const SignedURLTTL = 15 * time.Minute

const (
	textType   = "text/plain; charset=utf-8"
	opaqueType = "application/octet-stream"
)

// detectType names the type of a paste from all of its bytes, or from their head.
// Every kind of UTF-8 text is plain text here, since that is how it is served.
func detectType(data []byte, whole bool) string {
	text := data
	if !whole { // the head may end inside a character
		for cut := 1; cut < utf8.UTFMax && !utf8.Valid(text); cut++ {
			text = data[:max(len(data)-cut, 0)]
		}
	}
	if utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 && !bytes.HasPrefix(text, []byte("%PDF-")) && !swellsInJSON(text) {
		return textType
	}
	// The library reads only the start, which may look like UTF-8 when the rest is not.
	return strings.TrimSuffix(mimetype.Detect(data).String(), "; charset=utf-8")
}

// swellsInJSON reports whether text has so many control characters, of six
// bytes each when escaped, that an answer with it could be over Lambda's limit.
func swellsInJSON(text []byte) bool {
	const most = item.MaxTextBytes / 4
	if len(text) <= most || len(text) > item.MaxTextBytes {
		return false
	}
	controls := 0
	for _, c := range text {
		if c < ' ' && c != '\n' && c != '\r' && c != '\t' {
			controls++
		}
	}
	return controls > most
}

func newContentCache(maxBytes uint64) *otter.Cache[[32]byte, []byte] {
	return otter.Must(&otter.Options[[32]byte, []byte]{
		MaximumWeight: maxBytes,
		Weigher:       func(_ [32]byte, data []byte) uint32 { return uint32(len(data) + 150) },
	})
}

// Bytes returns a revision's bytes, which the caller must not change. It is for
// content that the caller has been granted, and that is small enough to hold.
func (s *Service) Bytes(ctx context.Context, c *item.Content) ([]byte, error) {
	// With room for the stream, since others may be waiting for the same load.
	need := c.Size
	if c.Blob.Name != "" {
		need = max(need, budget.Stream)
	}
	if err := budget.Reserve(ctx, need); err != nil {
		return nil, err
	}
	sum := [32]byte(c.SHA256)
	if data, ok := s.unpacked.GetIfPresent(sum); ok {
		return data, nil
	}
	return s.unpacked.Get(context.WithoutCancel(ctx), sum, otter.LoaderFunc[[32]byte, []byte](func(ctx context.Context, _ [32]byte) ([]byte, error) {
		return s.load(ctx, c)
	}))
}

func (s *Service) load(ctx context.Context, c *item.Content) ([]byte, error) {
	if c.Blob.Name == "" {
		return minlz.Decode(nil, c.Inline)
	}
	data := make([]byte, c.Size)
	return data, s.readBlob(ctx, c.Blob, 0, data)
}

// readBlob fails with an internal error if the blob is missing, since the item that names it says that it is not.
func (s *Service) readBlob(ctx context.Context, ref item.BlobRef, offset int64, into []byte) error {
	blobs, err := s.blobsOf(ref)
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

// checkStored reads a blob's last byte, so that a loss is known before an answer begins.
func (s *Service) checkStored(ctx context.Context, c *item.Content) error {
	return s.readBlob(ctx, c.Blob, c.Size-1, make([]byte, 1))
}

// Stream returns the bytes of content over item.MaxTextBytes, which are always in a blob.
func (s *Service) Stream(ctx context.Context, c *item.Content) (io.ReadSeekCloser, error) {
	if err := budget.Reserve(ctx, budget.Stream); err != nil {
		return nil, err
	}
	blobs, err := s.blobsOf(c.Blob)
	if err != nil {
		return nil, err
	}
	return blob.NewReader(ctx, blobs, c.Blob.Name, c.Size), nil
}

// DownloadURL signs a URL for content over item.MaxTextBytes.
func (s *Service) DownloadURL(ctx context.Context, c *item.Content, as blob.DownloadHeaders) (string, error) {
	blobs, err := s.blobsOf(c.Blob)
	if err != nil {
		return "", err
	}
	return blobs.DownloadURL(ctx, c.Blob.Name, as, SignedURLTTL)
}

func (s *Service) blobsOf(ref item.BlobRef) (blob.Store, error) {
	if r := s.regions.ByDigit(ref.Region); r != nil && r.Blobs != nil {
		return r.Blobs, nil
	}
	return nil, fmt.Errorf("the bytes are in region %d, which this process has no storage for", ref.Region)
}

// StorageOrigins returns the origins that signed URLs lead to, which it learns by signing one for each region.
func (s *Service) StorageOrigins(ctx context.Context) ([]string, error) {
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
