package uploads

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding"
	"errors"
	"fmt"
	"hash"
	"io"
	"time"

	"snip/shared/domain/access"
	"snip/shared/domain/item"
	"snip/shared/storage/blob"
	"snip/shared/storage/catalog"
	"snip/shared/storage/contentstore"
)

// bytesPerCall is how much one call of Finalize reads: a minute's worth from a slow S3.
const bytesPerCall = 2 << 30

// resumableHash is what crypto/sha256 documents its hash to be.
type resumableHash interface {
	hash.Hash
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// Finalizer is the job that turns uploaded pastes ready.
type Finalizer struct {
	Catalog  *catalog.Catalog
	Contents *contentstore.Store
	Now      func() time.Time
}

// Finalize reads an uploaded blob of the local region, fills in the
// paste's hash and type, and turns it ready. While it returns more, call it again.
// It is safe to run twice, late, at once with itself, and for a blob that no paste awaits.
func (f *Finalizer) Finalize(ctx context.Context, blobName string) (more bool, err error) {
	e, err := f.Catalog.GetByUpload(ctx, blobName)
	if err != nil || !e.Live(f.Now()) {
		return false, err
	}
	from := e.Upload.Hashed
	to := min(from+bytesPerCall, e.Content.Size)
	digest, contentType, err := f.hashRange(ctx, e.Item, to)
	if errors.Is(err, blob.ErrNotFound) && awaitsParts(e.Item) {
		return false, nil // completing it will raise another event
	} else if err != nil {
		return false, err
	}
	state, err := digest.MarshalBinary()
	if err != nil {
		return false, err
	}

	err = updatePending(ctx, f.Catalog, access.System, f.Now, catalog.RefOf(e.Item), func(it *item.Item) bool {
		// Of two runs over one range only the first saves, but both go on: the first may be a sweep, which will not.
		first := it.Upload.Hashed == from
		more = to < it.Content.Size
		it.Content.Type, it.Upload.Hashed, it.Upload.HashState = contentType, to, state
		if !it.Upload.Completed() { // the blob is proof, should the request that joined it have failed to say so
			it.Upload.CompletedAt = f.Now()
		}
		if to == it.Content.Size {
			it.Content.SHA256, it.Upload = digest.Sum(nil), nil
		}
		return first
	})
	return more, err
}

// hashRange continues a pending paste's hash up to an offset, and detects its type on the first pass.
func (f *Finalizer) hashRange(ctx context.Context, it *item.Item, to int64) (digest resumableHash, contentType string, err error) {
	blobs, err := f.Contents.Blobs(it.Content.Blob)
	if err != nil {
		return nil, "", err
	}
	from := it.Upload.Hashed
	body, err := blobs.Open(ctx, it.Content.Blob.Name, from)
	if err != nil {
		return nil, "", err
	}
	defer body.Close()

	digest, _ = sha256.New().(resumableHash)
	var head bytes.Buffer
	if contentType = it.Content.Type; from > 0 {
		err = digest.UnmarshalBinary(it.Upload.HashState)
	} else {
		_, err = io.CopyN(io.MultiWriter(&head, digest), body, min(to, item.MaxInMemoryBytes))
		if contentType = contentstore.OpaqueType; !it.Encrypted {
			contentType = contentstore.DetectType(head.Bytes(), int64(head.Len()) == it.Content.Size)
		}
	}
	if err == nil {
		_, err = io.CopyN(digest, body, to-from-int64(head.Len()))
	}
	if err != nil {
		return nil, "", fmt.Errorf("hash an upload: %w", err)
	}
	return digest, contentType, nil
}
