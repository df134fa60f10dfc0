package abuse

import (
	"context"
	"fmt"
	"slices"
	"time"

	"snip/shared/fault"
	"snip/shared/ident"
	"snip/shared/record"
	"snip/shared/store"
)

const (
	reportList = "reports"
	reportLife = 180 * 24 * time.Hour // anyone can file them, so they must not pile up for ever
	replayLife = 24 * time.Hour
)

// Report is someone's word that an item is abusive. It does not say whose.
type Report struct {
	ID      string    `cbor:"1,keyasint"`
	Item    string    `cbor:"2,keyasint"` // its name, which another may hold later
	Reason  string    `cbor:"3,keyasint"`
	Created time.Time `cbor:"4,keyasint"`
	// Fingerprint tells the item from others that hold its name. The first reports that snip stored have none.
	Fingerprint string `cbor:"5,keyasint,omitzero"`
	// Key opens an encrypted paste. The reporter chose to give it.
	Key string `cbor:"6,keyasint,omitzero"`
}

// Reports is the admins' inbox.
type Reports struct{ Store store.Store }

func reportKey(id string) store.Key { return store.Key{Partition: reportList, Sort: id} }

func replayKey(request string) store.Key {
	return store.Key{Partition: "memo#" + record.Digest(reportList, request)}
}

func putReport(report Report) store.Write {
	return record.Put(reportKey(report.ID), report).ReclaimAt(report.Created.Add(reportLife))
}

// Add gives a report its id and files it. With a request, which names this one attempt to file it,
// Replay finds it for a day, and a second Add is a store.ConflictError.
func (r Reports) Add(ctx context.Context, report Report, request string) (Report, error) {
	report.ID = fmt.Sprintf("%014x%s", report.Created.UnixMicro(), ident.Random(6))
	writes := []store.Write{putReport(report)}
	if request != "" {
		// Without the reason or the key, which must go when the report does.
		filed := Report{ID: report.ID, Item: report.Item, Created: report.Created}
		writes = append(writes, record.Put(replayKey(request), filed).IfAbsent().ReclaimAt(report.Created.Add(replayLife)))
	}
	return report, r.Store.Commit(ctx, writes...)
}

// Replay returns the id, item and time of the report that a request has filed, even if it has been closed since.
func (r Reports) Replay(ctx context.Context, request string) (filed Report, found bool, err error) {
	if request == "" {
		return Report{}, false, nil
	}
	filed, version, err := record.Get[Report](ctx, r.Store, replayKey(request))
	return filed, version != 0, err
}

// Put files a report that already has its id.
func (r Reports) Put(ctx context.Context, report Report) error {
	return r.Store.Commit(ctx, putReport(report))
}

// Get returns an open report.
func (r Reports) Get(ctx context.Context, id string) (Report, error) {
	report, version, err := record.Get[Report](ctx, r.Store, reportKey(id))
	if err == nil && version == 0 {
		err = fault.New(fault.NotFound, "there is no report with that id; it may have been closed")
	}
	return report, err
}

// List returns a page of reports, newest first, and the cursor of the next.
func (r Reports) List(ctx context.Context, cursor string, limit int) ([]Report, string, error) {
	return record.Page[Report](ctx, r.Store, store.Query{Partition: reportList, Before: cursor, Descending: true, Limit: limit})
}

// Dismiss removes a report.
func (r Reports) Dismiss(ctx context.Context, id string) error {
	if _, err := r.Get(ctx, id); err != nil {
		return err
	}
	return r.Store.Commit(ctx, store.Delete(reportKey(id)))
}

// DismissFunc removes every report that matches. It reads the whole inbox, which admins keep short.
func (r Reports) DismissFunc(ctx context.Context, matches func(Report) bool) error {
	const pageSize = 500
	for cursor := ""; ; {
		page, next, err := r.List(ctx, cursor, pageSize)
		if err != nil {
			return err
		}
		var deletes []store.Write
		for _, report := range page {
			if matches(report) {
				deletes = append(deletes, store.Delete(reportKey(report.ID)))
			}
		}
		for batch := range slices.Chunk(deletes, store.MaxWrites) {
			if err := r.Store.Commit(ctx, batch...); err != nil {
				return err
			}
		}
		if cursor = next; next == "" {
			return nil
		}
	}
}
