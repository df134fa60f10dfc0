// Package s3 keeps blobs in an S3 bucket.
package s3

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"snip/shared/storage/awsretry"
	"snip/shared/storage/blob"
)

// Put holds this much in memory at a time.
const putPartSize = 8 << 20

// Store is a blob.Store.
type Store struct {
	client  func() *s3.Client
	bucket  *string
	guard   *awsretry.Guard
	timeout time.Duration
}

// New returns the store in a bucket of config's region. It makes its client on first use.
// A call that carries no bytes is tried again when it has had no response for as long as timeout.
func New(config aws.Config, bucket string, timeout time.Duration) *Store {
	return &Store{
		client: sync.OnceValue(func() *s3.Client {
			return s3.NewFromConfig(config, func(o *s3.Options) {
				o.Retryer = aws.NopRetryer{}
				o.UsePathStyle = config.BaseEndpoint != nil // an emulator has no host name for each bucket
				// Otherwise a signed URL demands checksums that its user cannot know or send.
				o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
				o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
			})
		}),
		bucket:  &bucket,
		guard:   awsretry.NewGuard("file storage"),
		timeout: timeout,
	}
}

// longTimeout is for the calls that carry or assemble bytes.
func (s *Store) longTimeout() time.Duration { return 4 * s.timeout }

// Put implements blob.Store.
func (s *Store) Put(ctx context.Context, name string, r io.Reader) error {
	var part bytes.Buffer
	more, err := fill(&part, r)
	if err != nil {
		return err
	}
	if more {
		return s.putInParts(ctx, name, io.MultiReader(&part, r))
	}
	return s.guard.Do(ctx, s.longTimeout(), func(ctx context.Context) error {
		_, err := s.client().PutObject(ctx, &s3.PutObjectInput{Bucket: s.bucket, Key: &name, Body: bytes.NewReader(part.Bytes())})
		return err
	})
}

// fill reads the next part, and reports whether r may have more.
func fill(part *bytes.Buffer, r io.Reader) (more bool, err error) {
	part.Reset()
	n, err := part.ReadFrom(io.LimitReader(r, putPartSize))
	if err != nil {
		return false, fmt.Errorf("read the content: %w", err)
	}
	return n == putPartSize, nil
}

func (s *Store) putInParts(ctx context.Context, name string, r io.Reader) (err error) {
	u := blob.Upload{Name: name, PartSize: putPartSize}
	if u.ID, err = s.Begin(ctx, name); err != nil {
		return err
	}
	var part bytes.Buffer
	for number, more := int32(1), true; more; number++ {
		if more, err = fill(&part, r); err == nil && part.Len() > 0 {
			err = s.guard.Do(ctx, s.longTimeout(), func(ctx context.Context) error {
				_, err := s.client().UploadPart(ctx, &s3.UploadPartInput{
					Bucket: s.bucket, Key: &name, UploadId: &u.ID, PartNumber: &number, Body: bytes.NewReader(part.Bytes()),
				})
				return err
			})
		}
		if err != nil {
			return errors.Join(err, s.abort(ctx, name, &u.ID))
		}
		u.Size += int64(part.Len())
	}
	return s.Complete(ctx, u)
}

// Open implements blob.Store.
func (s *Store) Open(ctx context.Context, name string, offset int64) (io.ReadCloser, error) {
	in := &s3.GetObjectInput{Bucket: s.bucket, Key: &name}
	if offset > 0 {
		in.Range = new(fmt.Sprintf("bytes=%d-", offset))
	}
	var opened download
	err := s.guard.Do(ctx, s.timeout, func(attempt context.Context) error {
		// The attempt's deadline covers the wait for a response, and not the reading of its body.
		stream, cancel := context.WithCancel(ctx)
		detach := context.AfterFunc(attempt, cancel)
		out, err := s.client().GetObject(stream, in)
		if !detach() {
			err = attempt.Err()
		}
		if err != nil {
			cancel()
			return err
		}
		opened = download{out.Body, cancel}
		return nil
	})
	if _, missing := errors.AsType[*types.NoSuchKey](err); missing {
		return nil, blob.ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	return opened, nil
}

type download struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (d download) Close() error {
	defer d.cancel()
	return d.ReadCloser.Close()
}

// Delete implements blob.Store.
func (s *Store) Delete(ctx context.Context, name string) error {
	// Uploads go first, so that none can be completed after the object is deleted.
	// Each attempt of one Begin may have made one, which is far from a page of 1,000.
	unfinished, err := awsretry.Call(ctx, s.guard, s.timeout, s.client().ListMultipartUploads,
		&s3.ListMultipartUploadsInput{Bucket: s.bucket, Prefix: &name})
	if err != nil {
		return err
	}
	for _, u := range unfinished.Uploads {
		if aws.ToString(u.Key) != name {
			continue
		}
		if err := s.abort(ctx, name, u.UploadId); err != nil {
			return err
		}
	}
	return s.DeleteObject(ctx, name)
}

// DeleteObject is Delete for an object that is known to have no unfinished upload.
func (s *Store) DeleteObject(ctx context.Context, name string) error {
	_, err := awsretry.Call(ctx, s.guard, s.timeout, s.client().DeleteObject, &s3.DeleteObjectInput{Bucket: s.bucket, Key: &name})
	return err
}

// DownloadURL implements blob.Store.
func (s *Store) DownloadURL(ctx context.Context, name string, headers blob.DownloadHeaders, ttl time.Duration) (string, error) {
	signed, err := s3.NewPresignClient(s.client()).PresignGetObject(ctx, &s3.GetObjectInput{
		Bucket: s.bucket, Key: &name,
		ResponseContentType: &headers.ContentType, ResponseContentDisposition: &headers.ContentDisposition, ResponseCacheControl: new("no-store"),
	}, s3.WithPresignExpires(ttl))
	if err != nil {
		return "", err
	}
	return signed.URL, nil
}
