package client

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	uploadsPath   = "/api/v1/uploads"
	parallelParts = 4
	partsPerPage  = 100 // the most missing parts that the server lists at once
)

// Source is bytes that can be read from anywhere, by several readers at once.
type Source interface {
	Size() int64
	From(offset int64) io.Reader
}

// Hash returns the SHA-256 of a source as the server states it.
func Hash(source Source) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, source.From(0))
	return hex.EncodeToString(hash.Sum(nil)), err
}

// BeginUpload makes a pending paste. Its token is the credential for the other steps.
func (c *Client) BeginUpload(ctx context.Context, size int64, options Options) (Upload, error) {
	options.Size = Set(size)
	return create[Upload](ctx, c, uploadsPath, options)
}

// Upload returns a pending paste with fresh URLs for the first parts that it lacks.
func (c *Client) Upload(ctx context.Context, id string, retry Retry) (Upload, error) {
	return Call[Upload](ctx, c, Request{Method: http.MethodGet, Path: uploadsPath + "/" + url.PathEscape(id), Retry: retry}, nil)
}

// SendParts sends every part that the upload lacks. From several goroutines,
// it tells progress how many of the source's bytes the server has.
func (c *Client) SendParts(ctx context.Context, upload Upload, source Source, progress func(done int64)) error {
	for stalledRounds := 0; len(upload.Parts) > 0; {
		first := upload.Parts[0].Number
		batch := partBatch{client: c, source: source, progress: progress, partSize: upload.PartSize}
		// Another round repairs what a slow connection causes: a URL that expired
		// before its turn (403), or S3 timing out on a part that stalled (400).
		sendErr := batch.send(ctx, upload.Parts)
		if sendErr != nil && !Denied(sendErr) && Status(sendErr) != http.StatusBadRequest {
			return sendErr
		}
		var err error
		if upload, err = c.Upload(ctx, upload.ID, Patiently); err != nil {
			return err
		}
		if len(upload.Parts) == 0 || upload.Parts[0].Number != first {
			stalledRounds = 0
		} else if stalledRounds++; stalledRounds == briefTries {
			return errors.Join(fmt.Errorf("storage does not take part %d", first), sendErr)
		}
	}
	return nil
}

// CompleteUpload joins the parts. The paste turns ready a little later.
func (c *Client) CompleteUpload(ctx context.Context, id string) (Item, error) {
	path := uploadsPath + "/" + url.PathEscape(id) + "/complete"
	return Call[Item](ctx, c, Request{Method: http.MethodPost, Path: path, Retry: Patiently}, nil)
}

// AwaitReady returns a paste once the server has read it through, or
// as it stands when that takes much longer than its size explains.
func (c *Client) AwaitReady(ctx context.Context, paste Item) (Item, error) {
	const slowestBytesPerSecond = 20 << 20
	start, timeout := time.Now(), time.Minute+time.Duration(paste.Size/slowestBytesPerSecond)*time.Second
	for paste.State == Pending && time.Since(start) < timeout {
		// Polling less often as time passes adds at most a tenth to the wait.
		if err := sleep(ctx, 20*time.Millisecond+time.Since(start)/10); err != nil {
			return paste, err
		}
		current, err := c.Item(ctx, paste.ID)
		if err != nil {
			return paste, err
		}
		paste = current
	}
	return paste, nil
}

// partBatch sends the parts that one response listed.
type partBatch struct {
	client   *Client
	source   Source
	partSize int64
	progress func(done int64)
	done     atomic.Int64
}

func (b *partBatch) send(ctx context.Context, parts []Part) error {
	// A full page says nothing of the parts after it.
	known := b.source.Size()
	if len(parts) == partsPerPage {
		known = min(known, int64(parts[len(parts)-1].Number)*b.partSize)
	}
	for _, part := range parts {
		known -= b.length(part)
	}
	b.count(known)

	// Parts under way are left to finish when another fails, so that their bytes are not wasted.
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(parallelParts)
	for _, part := range parts {
		group.Go(func() error {
			if err := failed.Err(); err != nil {
				return err
			}
			_, err := retry(ctx, b.client, Patiently, func() (struct{}, error) { return struct{}{}, b.put(ctx, part) })
			return err
		})
	}
	return group.Wait()
}

func (b *partBatch) offset(part Part) int64 { return int64(part.Number-1) * b.partSize }

func (b *partBatch) length(part Part) int64 { return min(b.partSize, b.source.Size()-b.offset(part)) }

func (b *partBatch) count(bytes int64) { b.progress(b.done.Add(bytes)) }

func (b *partBatch) put(ctx context.Context, part Part) error {
	length := b.length(part)
	body := &partBody{batch: b, source: b.source.From(b.offset(part)), length: length}
	req, err := newRequest(ctx, http.MethodPut, part.URL, nil, io.LimitReader(body, length))
	if err != nil {
		return err
	}
	req.ContentLength = length
	for name, value := range part.Headers {
		req.Header.Set(name, value)
	}
	resp, err := send(transport, req)
	if err != nil {
		b.count(-body.sent.Load())
		if unreadable, ok := errors.AsType[sourceError](err); ok {
			return unreadable // the network is not to blame, and trying again is no use
		}
		return err
	}
	return resp.Body.Close()
}

// partBody counts what the transport takes, and marks the errors that are the source's.
type partBody struct {
	batch  *partBatch
	source io.Reader
	length int64
	sent   atomic.Int64
}

func (p *partBody) Read(buffer []byte) (int, error) {
	n, err := p.source.Read(buffer)
	p.batch.count(int64(n))
	if p.sent.Add(int64(n)) == p.length || err == nil {
		return n, nil
	}
	return n, sourceError{err}
}

type sourceError struct{ cause error }

func (e sourceError) Error() string {
	if errors.Is(e.cause, io.EOF) || errors.Is(e.cause, io.ErrUnexpectedEOF) {
		return "the file shrank while it was being sent"
	}
	return e.cause.Error()
}
