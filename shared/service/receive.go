package service

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/minio/minlz"

	"snip/shared/budget"
	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/storage/blob"
	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
	"snip/shared/storage/region"
)

// incoming is a paste's bytes on their way into an item. Pass it to release when the request is over.
type incoming struct {
	content item.Content
	bytes   []byte        // nil when they were too many to hold, and streamed to a blob
	buffer  *bytes.Buffer // behind bytes, if it came from a pool
	pool    *sync.Pool
	staged  *catalog.CleanupTask // set once a blob may exist
	kept    bool                 // an item is known to have that blob
}

var (
	buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	// A small body reserves no memory, so one that stalls must not hold a large buffer.
	smallBuffers = sync.Pool{New: buffers.New}
)

// receive takes in a draft's bytes, within the caller's limits.
func (s *Service) receive(ctx context.Context, caller access.Caller, d CreateRequest) (*incoming, error) {
	in := new(incoming)
	data, given, err := contentOption(d.Options)
	switch {
	case err != nil:
		return in, err
	case d.Body == nil:
		in.hold(data)
		return in, s.checkSize(caller, in.content.Size)
	case given:
		return in, fault.InField("content", "the request's body is already the paste")
	case d.Size >= 0:
		if err := s.checkSize(caller, d.Size); err != nil {
			return in, err
		}
	}

	body := &cappedReader{Reader: d.Body, left: s.LargestPaste(caller), refusal: func() error { return s.tooLarge(caller) }}
	if in.pool = &smallBuffers; d.Size < 0 || d.Size > budget.SmallBody {
		if err := budget.Reserve(ctx, budget.RawBody); err != nil {
			return in, err
		}
		in.pool = &buffers
	}
	in.buffer, _ = in.pool.Get().(*bytes.Buffer)
	if _, err := in.buffer.ReadFrom(io.LimitReader(body, int64(s.tuning.BufferBytes)+1)); err != nil {
		return in, err
	}
	if in.buffer.Len() <= s.tuning.BufferBytes {
		in.hold(in.buffer.Bytes())
	} else if err := s.stream(ctx, caller, d, in, body); err != nil {
		return in, err
	}
	return in, s.checkSize(caller, in.content.Size)
}

func contentOption(o *item.Options) (data []byte, given bool, err error) {
	if o.Content.Given && o.ContentBase64.Given {
		return nil, true, fault.InField("content", "send either this or content_base64, not both")
	}
	if o.Content.Given {
		return []byte(o.Content.Value), true, nil
	}
	return o.ContentBase64.Value, o.ContentBase64.Given, nil
}

func (in *incoming) hold(data []byte) {
	sum := sha256.Sum256(data)
	in.bytes, in.content = data, item.Content{Size: int64(len(data)), SHA256: sum[:], Type: detectType(data, true)}
}

// stream writes the buffered head and the rest of a body to a local blob. Only the binary
// takes bodies so large, and it has one region, so that is the item's home.
func (s *Service) stream(ctx context.Context, caller access.Caller, d CreateRequest, in *incoming, rest io.Reader) error {
	// A repeat is due its first answer, and only its bytes can show that it is one.
	if err := s.foreseeRefusal(ctx, caller, d); err != nil && !s.mayBeRepeat(ctx, caller, d) {
		return err
	}
	in.content.Type = detectType(in.buffer.Bytes(), false)
	hash, size := sha256.New(), new(byteCounter)
	err := s.putBlob(ctx, in, s.regions.Local, io.TeeReader(io.MultiReader(in.buffer, rest), io.MultiWriter(hash, size)))
	in.content.Size, in.content.SHA256 = int64(*size), hash.Sum(nil)
	return err
}

// foreseeRefusal returns now what would refuse a paste after its last byte.
func (s *Service) foreseeRefusal(ctx context.Context, caller access.Caller, d CreateRequest) error {
	_, err := s.Compose(ctx, caller, item.NewPaste, d.Options, &item.Content{Size: d.Size})
	if alias := d.Options.Alias; err == nil && alias.HasValue() {
		_, _, err = s.claimAlias(ctx, caller, alias.Value)
	}
	if err != nil {
		return err
	}
	return s.withDailyBytes(ctx, caller, max(d.Size, int64(s.tuning.BufferBytes)), s.limiter.Peek)
}

// place packs the bytes into their record or puts them in a blob, and returns what the item's commit must include.
func (s *Service) place(ctx context.Context, in *incoming, it *item.Item) ([]kv.Write, error) {
	if in.staged == nil {
		if len(in.bytes) <= item.MaxTextBytes && s.mayKeepInRecord(it) {
			var err error
			if in.content.Inline, err = s.pack(in.bytes); err != nil || in.content.Inline != nil {
				return nil, err
			}
		}
		if err := s.putBlob(ctx, in, s.Catalog.Home(it), bytes.NewReader(in.bytes)); err != nil {
			return nil, err
		}
	}
	return []kv.Write{in.staged.Keep()}, nil
}

// pack returns the bytes compressed, or nil if they would still be too many for a record.
func (s *Service) pack(data []byte) ([]byte, error) {
	room := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(room)
	room.Grow(minlz.MaxEncodedLen(len(data)))
	packed, err := minlz.Encode(room.AvailableBuffer(), data, minlz.LevelFastest)
	if err != nil || len(packed) > s.tuning.InlineBytes {
		return nil, err
	}
	return bytes.Clone(packed), nil
}

func (s *Service) putBlob(ctx context.Context, in *incoming, at *region.Region, r io.Reader) error {
	if err := s.stage(ctx, in, at, blob.PutPrefix); err != nil {
		return err
	}
	// The blob must not appear after the sweep has looked for it.
	ctx, cancel := context.WithTimeout(ctx, catalog.StagingTTL-time.Hour)
	defer cancel()
	return at.Blobs.Put(ctx, in.content.Blob.Name, r)
}

func (s *Service) stage(ctx context.Context, in *incoming, at *region.Region, prefix string) error {
	due, err := s.Catalog.Stage(ctx, at, blob.NewName(prefix), s.Now())
	if err == nil {
		in.staged, in.content.Blob = &due, due.Blob
	}
	return err
}

// release gives up a blob that no item took. Should that fail, the sweep still collects it within a day.
func (s *Service) release(ctx context.Context, in *incoming) {
	if in.buffer != nil {
		in.buffer.Reset()
		in.pool.Put(in.buffer)
	}
	if in.staged == nil || in.kept {
		return
	}
	ctx = context.WithoutCancel(ctx)
	due, err := s.Catalog.Abandon(ctx, *in.staged)
	if err == nil && s.storageFills {
		err = s.erase(ctx, due) // nobody is charged for it
	}
	if _, keptAfterAll := kv.AsConflict(err); err != nil && !keptAfterAll {
		slog.WarnContext(ctx, "an unused blob is left for the sweep", "error", err)
	}
}

// cappedReader fails once its source has given more than is allowed.
type cappedReader struct {
	io.Reader
	left    int64
	refusal func() error
}

func (r *cappedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if r.left -= int64(n); r.left < 0 && (err == nil || errors.Is(err, io.EOF)) {
		return n, r.refusal()
	}
	return n, err
}

type byteCounter int64

func (c *byteCounter) Write(p []byte) (int, error) {
	*c += byteCounter(len(p))
	return len(p), nil
}
