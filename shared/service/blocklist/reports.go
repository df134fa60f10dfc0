package blocklist

import (
	"context"
	"fmt"
	"time"

	"snip/shared/domain/fault"
	"snip/shared/domain/naming"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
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
type Reports struct{ Store kv.Store }

func reportKey(id string) kv.Key { return kv.Key{Partition: reportList, Sort: id} }

// reportsOf is the partition that lists the reports of a name, so that closing them does not read the inbox, which anyone can fill.
func reportsOf(name string) string { return reportList + "#" + record.Digest(name) }

func listingKey(report Report) kv.Key {
	return kv.Key{Partition: reportsOf(report.Item), Sort: report.ID}
}

func replayKey(request string) kv.Key {
	return kv.Key{Partition: "memo#" + record.Digest(reportList, request)}
}

// stub leaves out the reason and the key, which must go when the report does.
func (r Report) stub() Report {
	r.Reason, r.Key = "", ""
	return r
}

func putReport(report Report) []kv.Write {
	end := report.Created.Add(reportLife)
	return []kv.Write{
		record.Put(reportKey(report.ID), report).WithExpiry(end),
		record.Put(listingKey(report), report.stub()).WithExpiry(end),
	}
}

func deleteReport(report Report) []kv.Write {
	return []kv.Write{kv.Delete(reportKey(report.ID)), kv.Delete(listingKey(report))}
}

// Add gives a report its id and files it. With a request, which names this one attempt to file it,
// Replay finds it for a day, and a second Add is a kv.ConflictError.
func (r Reports) Add(ctx context.Context, report Report, request string) (Report, error) {
	report.ID = fmt.Sprintf("%014x%s", report.Created.UnixMicro(), naming.Random(6))
	writes := putReport(report)
	if request != "" {
		writes = append(writes, record.Put(replayKey(request), report.stub()).IfAbsent().WithExpiry(report.Created.Add(replayLife)))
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
	return r.Store.Commit(ctx, putReport(report)...)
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
	return record.Page[Report](ctx, r.Store, kv.Query{Partition: reportList, Before: cursor, Descending: true, Limit: limit})
}

// Dismiss removes a report.
func (r Reports) Dismiss(ctx context.Context, id string) error {
	report, err := r.Get(ctx, id)
	if err != nil {
		return err
	}
	return r.Store.Commit(ctx, deleteReport(report)...)
}

// DismissAll removes the reports of a name that match.
func (r Reports) DismissAll(ctx context.Context, name string, matches func(Report) bool) error {
	if err := r.dismissWhile(ctx, reportsOf(name), matches, func(Report) bool { return true }); err != nil {
		return err
	}
	// The first reports that snip stored are listed only in the inbox, where they are the oldest.
	return r.dismissWhile(ctx, reportList, matches, func(last Report) bool { return last.Fingerprint == "" })
}

// dismissWhile goes through a partition, oldest first, for as long as more is true of the end of a page.
func (r Reports) dismissWhile(ctx context.Context, partition string, matches, more func(Report) bool) error {
	for q := (kv.Query{Partition: partition, Limit: kv.MaxWrites / 2}); ; {
		page, next, err := record.Page[Report](ctx, r.Store, q)
		var deletes []kv.Write
		for _, report := range page {
			if matches(report) {
				deletes = append(deletes, deleteReport(report)...)
			}
		}
		if len(deletes) > 0 {
			err = r.Store.Commit(ctx, deletes...)
		}
		if q.After = next; err != nil || next == "" || !more(page[len(page)-1]) {
			return err
		}
	}
}
