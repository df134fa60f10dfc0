package service

import (
	"context"
	"errors"
	"slices"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/storage/blob"
	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
)

// maxSignedParts keeps an answer small, and its URLs likely to be used within their life.
const maxSignedParts = 100

// Part is where to send one part of an upload.
type Part struct {
	Number int
	blob.SignedRequest
}

// BeginUpload makes a pending paste, whose bytes the caller sends straight to storage.
func (s *Service) BeginUpload(ctx context.Context, caller access.Caller, d CreateRequest) (Created, []Part, error) {
	created, err := s.beginUpload(ctx, caller, d)
	if err != nil {
		return Created{}, nil, err
	}
	parts, err := s.signParts(ctx, created.Item, nil)
	return created, parts, err
}

func (s *Service) beginUpload(ctx context.Context, caller access.Caller, d CreateRequest) (Created, error) {
	in := &incoming{content: item.Content{Size: d.Options.Size.Value}}
	if in.content.Size < 1 {
		return Created{}, fault.InField("size", "it must be the file's length in bytes, and at least 1")
	}
	if err := s.checkSize(caller, in.content.Size); err != nil {
		return Created{}, err
	}
	defer s.release(ctx, in)
	return s.create(ctx, caller, item.NewUpload, d, in, func(it *item.Item) (keep []kv.Write, err error) {
		home := s.Catalog.Home(it)
		if err := s.stage(ctx, in, home, blob.UploadPrefix); err != nil {
			return nil, err
		}
		it.Upload = &item.Upload{PartSize: blob.PartSizeFor(in.content.Size)}
		it.Upload.ID, err = home.Blobs.Begin(ctx, in.content.Blob.Name)
		return []kv.Write{in.staged.Keep()}, err
	})
}

// ResumeUpload returns a paste, and fresh requests for the first of the parts that it lacks.
func (s *Service) ResumeUpload(ctx context.Context, caller access.Caller, name string) (*item.Item, []Part, error) {
	e, err := s.Editable(ctx, caller, item.Paste, name)
	if err != nil || !awaitsParts(e.Item) {
		return e.Item, nil, err
	}
	blobs, upload, err := s.uploadOf(e.Item)
	if err != nil {
		return nil, nil, err
	}
	arrived, err := blobs.Parts(ctx, upload)
	if errors.Is(err, blob.ErrNotFound) { // completed, but not yet marked so
		return e.Item, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	parts, err := s.signParts(ctx, e.Item, arrived)
	return e.Item, parts, err
}

// CompleteUpload joins the parts and returns the paste, which is pending until Inspect has read it.
// It is safe to repeat.
func (s *Service) CompleteUpload(ctx context.Context, caller access.Caller, name string) (*item.Item, error) {
	e, err := s.Editable(ctx, caller, item.Paste, name)
	if err != nil || e.Upload == nil {
		return e.Item, err
	}
	blobName := e.Content.Blob.Name
	if awaitsParts(e.Item) {
		if err := s.joinParts(ctx, e.Item); err != nil {
			return nil, err
		}
		// From here the upload must not lapse, however late its event is handled.
		err := s.updateUpload(ctx, catalog.RefOf(e.Item), func(it *item.Item) bool {
			it.Upload.CompletedAt = s.Now()
			return true
		})
		if err != nil {
			return nil, err
		}
	}
	if s.uploaded != nil {
		s.uploaded(blobName)
	}
	e, err = s.Editable(ctx, caller, item.Paste, name)
	return e.Item, err
}

func (s *Service) joinParts(ctx context.Context, it *item.Item) error {
	blobs, upload, err := s.uploadOf(it)
	if err != nil {
		return err
	}
	switch err := blobs.Complete(ctx, upload); {
	case errors.Is(err, blob.ErrIncomplete):
		return fault.New(fault.Conflict, "some of the upload's %d parts are missing", upload.PartCount()).
			WithHint("GET the upload for their URLs, and send them first")
	case errors.Is(err, blob.ErrNotFound):
		return catalog.ErrNotFound
	default:
		return err
	}
}

// updateUpload lets change rewrite a copy of a paste, unless that has ended or turned ready. change says whether to save.
func (s *Service) updateUpload(ctx context.Context, ref catalog.Ref, change func(*item.Item) bool) error {
	return kv.RetryOnConflict(ctx, func() error {
		old, err := s.Catalog.GetSlot(ctx, ref)
		now := s.Now()
		if err != nil || !ref.Is(old.Item) || !old.Live(now) || old.Upload == nil {
			return err
		}
		it := *old.Item
		it.Upload, it.Content = new(*old.Upload), new(*old.Content)
		if !change(&it) {
			return nil
		}
		return s.Catalog.Apply(ctx, catalog.Change{Old: old, New: &it}, now)
	})
}

func awaitsParts(it *item.Item) bool { return it.Upload != nil && !it.Upload.Completed() }

func (s *Service) uploadOf(it *item.Item) (blob.Store, blob.Upload, error) {
	blobs, err := s.blobsOf(it.Content.Blob)
	return blobs, blob.Upload{Name: it.Content.Blob.Name, ID: it.Upload.ID, Size: it.Content.Size, PartSize: it.Upload.PartSize}, err
}

func (s *Service) signParts(ctx context.Context, it *item.Item, arrived []int) ([]Part, error) {
	blobs, upload, err := s.uploadOf(it)
	if err != nil {
		return nil, err
	}
	var parts []Part
	for number := 1; number <= upload.PartCount() && len(parts) < maxSignedParts; number++ {
		if _, done := slices.BinarySearch(arrived, number); !done {
			request, err := blobs.PartRequest(ctx, upload, number, SignedURLTTL)
			if err != nil {
				return nil, err
			}
			parts = append(parts, Part{number, request})
		}
	}
	return parts, nil
}
