package backup

import (
	"cmp"
	"context"
	"strings"

	"snip/shared/domain/access"
	"snip/shared/domain/item"
	"snip/shared/service/blocklist"
	"snip/shared/service/paging"
	"snip/shared/storage/catalog"
)

// archivePageBytes bounds the pastes' bytes that travel in one page.
const archivePageBytes = 2 << 20

// Purpose is what an export is for, which decides what becomes of items whose views are limited.
type Purpose int

const (
	// ForMove takes them as they are, since no more views are to be spent here.
	ForMove Purpose = iota
	// ForBackup has them restored paused. A paste with one view stays out, since it is meant to leave no copy.
	ForBackup
	// ForBackupWithoutPausing leaves them all out, for a format that cannot have them restored paused.
	ForBackupWithoutPausing
)

func (p Purpose) leavesOut(it *item.Item) bool {
	return p == ForBackup && it.Kind == item.Paste && it.MaxViews == 1 || p == ForBackupWithoutPausing && it.MaxViews > 0
}

// ArchivePage is one page of an export.
type ArchivePage struct {
	Archive
	Next    string
	Pending int // pastes that are left out because their upload is not ready
	Limited int // items that a backup leaves out because their views are limited
}

// Export returns a page of everything, having read up to limit records. Each paste comes once, at its
// current revision, and with its bytes only where that is all there is to it and the page has room.
func (s *Service) Export(ctx context.Context, caller access.Caller, purpose Purpose, cursor string, limit int) (page ArchivePage, err error) {
	if err := caller.RequireAdmin(); err != nil {
		return page, err
	}
	part, within, _ := strings.Cut(cursor, ".")
	following := map[string]string{"": "keys.", "keys": "abuse.", "abuse": "items.", "items": "aliases."}[part]
	switch {
	case cursor == "":
		page.Counters, err = s.cfg.LinkIDs.Counters(ctx, s.cfg.Regions)
		s.cfg.Visits.CatchUp(ctx)
	case part == "keys" && paging.IsID(within):
		page.Keys, within, err = s.cfg.Keys.List(ctx, within, limit)
	case part == "abuse":
		page.Moderation, within, err = s.exportModeration(ctx, within, limit)
	case part == "items" || part == "aliases": // apart, since a restore rejects a code that would hide an alias
		var entries []catalog.Entry
		if entries, within, err = s.cfg.Catalog.Scan(ctx, within, limit); err == nil {
			err = s.saveItems(ctx, &page, entries, part == "aliases", purpose)
		}
	default:
		return page, paging.ErrBadCursor
	}
	if page.Next = following; within != "" {
		page.Next = part + "." + within
	}
	return page, err
}

func (s *Service) saveItems(ctx context.Context, page *ArchivePage, entries []catalog.Entry, aliases bool, purpose Purpose) error {
	now := s.cfg.Now()
	var live []*item.Item
	for _, e := range entries {
		switch {
		case e.Alias != aliases:
			continue
		case !e.Live(now):
		case e.Upload != nil || e.Restoring != "":
			page.Pending++
		case purpose.leavesOut(e.Item):
			page.Limited++
		default:
			live = append(live, e.Item)
			continue
		}
		if e.Owner != "" {
			page.Items = append(page.Items, Saved{Item: e.ToTombstone()})
		}
	}
	counts, err := s.cfg.Visits.CountsOf(ctx, live)
	if err != nil {
		return err
	}

	saved, room := make([]Saved, len(live)), int64(archivePageBytes)
	workers := s.newWorkers()
	for i, it := range live {
		saved[i] = Saved{Item: it, Counts: counts[i], RestorePaused: it.MaxViews > 0 && purpose == ForBackup}
		if it.MaxViews > 0 && purpose == ForMove {
			workers.Go(func() error { return s.cfg.Catalog.MarkImported(ctx, it) })
		}
		if it.Kind != item.Paste {
			continue
		}
		saved[i].Revision = item.Revision{Number: it.Revision, Content: *it.Content}
		if it.Revision == 1 && it.Content.Size <= min(item.MaxTextBytes, room) {
			room -= it.Content.Size
			workers.Go(func() error {
				// Bytes that cannot be read must not stop the rest. The client asks for them apart, and learns why.
				if data, err := s.cfg.Contents.Load(ctx, it.Content); err == nil {
					saved[i].Data = data
				}
				return ctx.Err()
			})
		}
	}
	err = workers.Wait()
	page.Items = append(page.Items, saved...)
	return err
}

// exportModeration returns a page of the block lists or, after those, of up to limit reports, and the cursor
// of the next. The first and the last cursor are empty.
func (s *Service) exportModeration(ctx context.Context, cursor string, limit int) (page Moderation, next string, err error) {
	const inReports = "/" // which no entry of a block list begins with
	after, blocksDone := strings.CutPrefix(cursor, inReports)
	if !blocksDone {
		blocks, err := s.cfg.Blocks.List(ctx, blocklist.Query{After: after})
		return Moderation{Blocks: blocks.Blocks}, cmp.Or(blocks.Next, inReports), err
	}
	if !paging.IsID(after) {
		return page, "", paging.ErrBadCursor
	}
	if page.Reports, next, err = s.cfg.Reports.List(ctx, after, limit); next != "" {
		next = inReports + next
	}
	return page, next, err
}
