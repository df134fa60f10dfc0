package service

import (
	"context"
	"strconv"
	"strings"

	"snip/shared/domain/access"
	"snip/shared/domain/item"
	"snip/shared/service/auth"
	"snip/shared/service/linkid"
	"snip/shared/service/visits"
	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

// archivePageBytes bounds the pastes' bytes that travel in one page.
const archivePageBytes = 2 << 20

// Archive is a part of everything that the service holds, on its way out or in.
type Archive struct {
	Counters map[int]linkid.Counter // by region
	Abuse    AbuseArchive
	Keys     []auth.Key
	Items    []Saved
}

// Saved is an item, or the claim that one has left on its name. A paste comes once for each revision, in order.
type Saved struct {
	Item     *item.Item // its Content and Incarnation mean nothing on another host
	Counts   visits.Counts
	Revision item.Revision // of which the number, size, hash and time count
	Data     []byte        // the revision's bytes, unless they travel apart
	// Withdrawn takes back the earlier revisions of a paste that ended while it was being saved.
	Withdrawn bool
	// RestorePaused leaves it to the item's owner to give back any views that were spent since it was saved.
	RestorePaused bool
}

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

// ExportLinks returns a page of a user's links, newest first, and the cursor of the next.
func (s *Service) ExportLinks(ctx context.Context, caller access.Caller, owner, cursor string, limit int) ([]item.Row, string, error) {
	owner, err := actFor(caller, owner)
	if err != nil {
		return nil, "", err
	}
	if cursor == "" {
		s.Tally.CatchUp(ctx)
	} else if !catalog.IsListCursor(cursor) {
		return nil, "", errCursor
	}
	now := s.Now()
	links, next, err := s.Catalog.List(ctx, owner, cursor, limit, func(it *item.Item) bool { return it.Kind == item.Link && it.Live(now) })
	if err != nil {
		return nil, "", err
	}
	counts, err := s.Tally.CountsOf(ctx, links)
	rows := make([]item.Row, len(counts))
	for i, c := range counts {
		rows[i] = item.RowOf(links[i], c.Total)
	}
	return rows, next, err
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
		page.Counters, err = s.IDs.Counters(ctx, s.regions)
		s.Tally.CatchUp(ctx)
	case part == "keys" && plainID(within):
		page.Keys, within, err = s.Keys.List(ctx, within, limit)
	case part == "abuse":
		page.Abuse, within, err = s.exportAbuse(ctx, within, limit)
	case part == "items" || part == "aliases": // apart, since a restore refuses a code that would hide an alias
		var records []kv.Record
		if records, within, err = s.regions.Primary.Store.Scan(ctx, within, limit); err == nil {
			err = s.saveItems(ctx, &page, records, part == "aliases", purpose)
		}
	default:
		return page, errCursor
	}
	if page.Next = following; within != "" {
		page.Next = part + "." + within
	}
	return page, err
}

func (s *Service) saveItems(ctx context.Context, page *ArchivePage, records []kv.Record, aliases bool, purpose Purpose) error {
	now := s.Now()
	var live []*item.Item
	for _, r := range records {
		if !catalog.IsItemKey(r.Key) {
			continue
		}
		e, err := catalog.ParseEntry(r)
		switch {
		case err != nil:
			return err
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
	counts, err := s.Tally.CountsOf(ctx, live)
	if err != nil {
		return err
	}

	saved, room := make([]Saved, len(live)), int64(archivePageBytes)
	workers := s.bulkWorkers()
	for i, it := range live {
		saved[i] = Saved{Item: it, Counts: counts[i], RestorePaused: it.MaxViews > 0 && purpose == ForBackup}
		if it.MaxViews > 0 && purpose == ForMove {
			workers.Go(func() error { return s.issueReceipt(ctx, it) })
		}
		if it.Kind != item.Paste {
			continue
		}
		saved[i].Revision = item.Revision{Number: it.Revision, Content: *it.Content}
		if it.Revision == 1 && it.Content.Size <= min(item.MaxTextBytes, room) {
			room -= it.Content.Size
			workers.Go(func() error {
				// Bytes that cannot be read must not stop the rest. The client asks for them apart, and learns why.
				if data, err := s.load(ctx, it.Content); err == nil {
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

// issueReceipt notes that this service has had an item, so that no archive can bring it back once its views are spent.
func (s *Service) issueReceipt(ctx context.Context, it *item.Item) error {
	return kv.RetryOnConflict(ctx, func() error {
		receipt, err := s.receiptFor(ctx, it)
		if err != nil || receipt.Exists() {
			return err
		}
		return s.Catalog.Home(it).Store.Commit(ctx, receipt.Put(it))
	})
}

func (s *Service) receiptFor(ctx context.Context, it *item.Item) (*catalog.ImportMarker, error) {
	receipts, err := s.Catalog.ImportMarkers(ctx, s.Catalog.Home(it), identity(it))
	return receipts[identity(it)], err
}

// identity is the same for an item on every host, and through every edit.
func identity(it *item.Item) string {
	return record.Digest(it.ID, string(it.Kind), it.Owner, strconv.FormatInt(it.Created.UnixMicro(), 10), string(it.TokenHash))
}
