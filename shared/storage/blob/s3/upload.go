package s3

import (
	"context"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"snip/shared/storage/awsretry"
	"snip/shared/storage/blob"
)

const noSuchUpload = "NoSuchUpload"

// Begin implements blob.Store.
func (s *Store) Begin(ctx context.Context, name string) (string, error) {
	out, err := awsretry.Call(ctx, s.guard, s.timeout, s.client().CreateMultipartUpload,
		&s3.CreateMultipartUploadInput{Bucket: s.bucket, Key: &name})
	if err != nil {
		return "", err
	}
	return aws.ToString(out.UploadId), nil
}

// PartRequest implements blob.Store.
func (s *Store) PartRequest(ctx context.Context, u blob.Upload, number int, ttl time.Duration) (blob.SignedRequest, error) {
	signed, err := s3.NewPresignClient(s.client()).PresignUploadPart(ctx, &s3.UploadPartInput{
		Bucket: s.bucket, Key: &u.Name, UploadId: &u.ID, PartNumber: new(int32(number)), ContentLength: new(u.PartLength(number)),
	}, s3.WithPresignExpires(ttl))
	if err != nil {
		return blob.SignedRequest{}, err
	}
	headers := map[string]string{}
	for name := range signed.SignedHeader {
		if name != "Host" && name != "Content-Length" { // every client sends these, and a page may not set them
			headers[name] = signed.SignedHeader.Get(name)
		}
	}
	return blob.SignedRequest{URL: signed.URL, Headers: headers}, nil
}

// Parts implements blob.Store.
func (s *Store) Parts(ctx context.Context, u blob.Upload) ([]int, error) {
	parts, err := s.wholeParts(ctx, u)
	numbers := make([]int, len(parts))
	for i, part := range parts {
		numbers[i] = int(*part.PartNumber)
	}
	return numbers, err
}

func (s *Store) wholeParts(ctx context.Context, u blob.Upload) ([]types.CompletedPart, error) {
	in := &s3.ListPartsInput{Bucket: s.bucket, Key: &u.Name, UploadId: &u.ID}
	var parts []types.CompletedPart
	for {
		page, err := awsretry.Call(ctx, s.guard, s.timeout, s.client().ListParts, in)
		if awsretry.Code(err) == noSuchUpload {
			return nil, blob.ErrNotFound
		}
		if err != nil {
			return nil, err
		}
		for _, part := range page.Parts {
			if aws.ToInt64(part.Size) == u.PartLength(int(aws.ToInt32(part.PartNumber))) {
				parts = append(parts, types.CompletedPart{PartNumber: part.PartNumber, ETag: part.ETag})
			}
		}
		if !aws.ToBool(page.IsTruncated) {
			return parts, nil
		}
		in.PartNumberMarker = page.NextPartNumberMarker
	}
}

// Complete implements blob.Store.
func (s *Store) Complete(ctx context.Context, u blob.Upload) error {
	err := s.assemble(ctx, u)
	if err == nil {
		return nil
	}
	// An earlier or a racing call may have done it, which S3 reports in several ways.
	_, headErr := awsretry.Call(ctx, s.guard, s.timeout, s.client().HeadObject, &s3.HeadObjectInput{Bucket: s.bucket, Key: &u.Name})
	if _, missing := errors.AsType[*types.NotFound](headErr); missing {
		return err
	}
	return headErr
}

func (s *Store) assemble(ctx context.Context, u blob.Upload) error {
	parts, err := s.wholeParts(ctx, u)
	if err != nil {
		return err
	}
	if len(parts) != u.PartCount() {
		return blob.ErrIncomplete
	}
	_, err = awsretry.Call(ctx, s.guard, s.longTimeout(), s.client().CompleteMultipartUpload, &s3.CompleteMultipartUploadInput{
		Bucket: s.bucket, Key: &u.Name, UploadId: &u.ID, MultipartUpload: &types.CompletedMultipartUpload{Parts: parts},
		IfNoneMatch: new("*"), MpuObjectSize: &u.Size,
	})
	switch awsretry.Code(err) {
	case noSuchUpload:
		return blob.ErrNotFound
	case "InvalidPart": // one was sent again after it was listed
		return blob.ErrIncomplete
	}
	return err
}

func (s *Store) abort(ctx context.Context, name string, id *string) error {
	_, err := awsretry.Call(ctx, s.guard, s.timeout, s.client().AbortMultipartUpload,
		&s3.AbortMultipartUploadInput{Bucket: s.bucket, Key: &name, UploadId: id})
	if awsretry.Code(err) == noSuchUpload {
		return nil
	}
	return err
}
