package service

import (
	"cmp"
	"context"
	"log/slog"
	"strings"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/domain/target"
	"snip/shared/format/e2ee"
	"snip/shared/service/blocklist"
	"snip/shared/service/ratelimit"
	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

const maxReason = 2000

// NewReport is what a reporter sends.
type NewReport struct {
	Item   string // an id, or any address of the item. A key after its # is dropped.
	Reason string
	Key    string // of an encrypted paste, if the admins may read it
	// IdempotencyKey, unless empty, makes a repeat of the same report file nothing.
	IdempotencyKey string
}

// Report tells the admins of an item. Anyone may.
func (s *Service) Report(ctx context.Context, caller access.Caller, in NewReport) (report blocklist.Report, err error) {
	in.Item, _, _ = strings.Cut(in.Item, "#")
	in.Item, in.Reason, in.Key = strings.TrimSpace(in.Item), strings.TrimSpace(in.Reason), strings.TrimSpace(in.Key)
	if err := in.check(); err != nil {
		return report, err
	}
	var request string
	if in.IdempotencyKey != "" {
		request = record.Digest(in.IdempotencyKey, in.Item, in.Reason, in.Key)
	}
	err = kv.RetryOnConflict(ctx, func() error {
		var repeated bool
		if report, repeated, err = s.reports.Replay(ctx, request); err == nil && !repeated {
			report, err = s.fileReport(ctx, caller, in, request)
		}
		return err
	})
	report.Reason = in.Reason // which a replay lacks
	return report, err
}

func (in NewReport) check() error {
	switch _, badKey := e2ee.ParseKey(in.Key); {
	case in.Item == "":
		return fault.InField("id", "give the short link or id of the item")
	case in.Reason == "":
		return fault.InField("reason", "say what is wrong with the item")
	case in.Key != "" && badKey != nil:
		return fault.InField("key", "that is not a whole key; copy all that follows the # in the link")
	}
	return cmp.Or(item.CheckLength("id", in.Item, target.MaxBytes), item.CheckLength("reason", in.Reason, maxReason))
}

func (s *Service) fileReport(ctx context.Context, caller access.Caller, in NewReport, request string) (blocklist.Report, error) {
	if err := s.checkSpace(); err != nil {
		return blocklist.Report{}, err
	}
	e, err := s.findReported(ctx, in.Item)
	if err != nil {
		return blocklist.Report{}, err
	}
	if err := s.limiter.Take(ctx, ratelimit.Bucket{
		Name: "reports " + caller.Network(), PerSecond: 1.0 / 60, Burst: 100,
		Message: "many reports have come from your address; wait and try again",
	}, 1); err != nil {
		return blocklist.Report{}, err
	}
	report := blocklist.Report{Item: e.ID, Fingerprint: identity(e.Item), Reason: in.Reason, Created: s.Now()}
	if e.Encrypted {
		report.Key = in.Key
	}
	return s.reports.Add(ctx, report, request)
}

// findReported returns the item that a reporter means, by its id or by any address of it that they may have copied.
func (s *Service) findReported(ctx context.Context, typed string) (catalog.Entry, error) {
	for _, name := range s.targets.ItemNames(typed) {
		if e, err := s.public(ctx, name); !fault.Is(err, fault.NotFound) {
			return e, err
		}
	}
	if s.targets.IsElsewhere(typed) {
		return catalog.Entry{}, fault.InField("id", "that address is on another site; give the short link, which begins with %s", s.Settings.BaseURL)
	}
	return catalog.Entry{}, catalog.ErrNotFound
}

// OpenReport is a report, and what has become of its item. Where that cannot be told, neither field is set.
type OpenReport struct {
	blocklist.Report
	Live  *item.Item
	Ended bool
}

// ListReports returns a page of reports, newest first.
func (s *Service) ListReports(ctx context.Context, caller access.Caller, p Page) ([]OpenReport, string, error) {
	size, badPage := p.check()
	if err := cmp.Or(caller.RequireAdmin(), badPage); err != nil {
		return nil, "", err
	}
	reports, next, err := s.reports.List(ctx, p.Cursor, size)
	if err != nil {
		return nil, "", err
	}
	open, workers := make([]OpenReport, len(reports)), s.bulkWorkers()
	for i, report := range reports {
		workers.Go(func() (err error) {
			if open[i], err = s.withItem(ctx, report); fault.Is(err, fault.Unavailable) {
				return nil // one region's outage must not hide the whole inbox
			}
			return err
		})
	}
	return open, next, workers.Wait()
}

func (s *Service) withItem(ctx context.Context, report blocklist.Report) (OpenReport, error) {
	switch e, err := s.Catalog.GetExact(ctx, report.Item, s.Now()); {
	case fault.Is(err, fault.NotFound):
		return OpenReport{Report: report, Ended: true}, nil
	case err != nil:
		return OpenReport{Report: report}, err
	case !mayBeAbout(report, e.Item):
		return OpenReport{Report: report, Ended: true}, nil
	case report.Fingerprint == "" && e.Kind == item.Link && e.TokenHash == nil && !e.Reuse:
		return OpenReport{Report: report}, nil // an imported link's date is its file's, so it may have come later
	default:
		return OpenReport{Report: report, Live: e.Item}, nil
	}
}

// mayBeAbout goes by the name and the dates for a report that has no fingerprint.
func mayBeAbout(report blocklist.Report, it *item.Item) bool {
	if report.Item != it.ID {
		return false
	}
	return report.Fingerprint == identity(it) || report.Fingerprint == "" && !it.Created.After(report.Created)
}

// DismissReport removes a report.
func (s *Service) DismissReport(ctx context.Context, caller access.Caller, id string) error {
	if err := cmp.Or(caller.RequireAdmin(), checkID(id)); err != nil {
		return err
	}
	return s.reports.Dismiss(ctx, id)
}

// TakeDown deletes the item that a report is about, and no other that holds its name. It returns the item's id.
func (s *Service) TakeDown(ctx context.Context, caller access.Caller, reportID string) (string, error) {
	if err := cmp.Or(caller.RequireAdmin(), checkID(reportID)); err != nil {
		return "", err
	}
	report, err := s.reports.Get(ctx, reportID)
	if err != nil {
		return "", err
	}
	switch open, err := s.withItem(ctx, report); {
	case err != nil:
		return "", err
	case open.Ended:
		return "", fault.New(fault.Conflict, "the reported item has already ended, so nothing was deleted; dismiss the report")
	case open.Live == nil:
		return "", fault.New(fault.Conflict, "this report may be about an earlier item of the same name; inspect the item, and delete it from there")
	default:
		caller.Ref = open.Live.Ref()
		return report.Item, s.Delete(ctx, caller, AnyKind, report.Item)
	}
}

// closeReports follows an admin's deletion of an item. A report that it misses shows that its item has ended.
func (s *Service) closeReports(ctx context.Context, it *item.Item) {
	if err := s.reports.DismissAll(ctx, it.ID, func(report blocklist.Report) bool { return mayBeAbout(report, it) }); err != nil {
		slog.WarnContext(ctx, "the reports of a deleted item are still open", "error", err)
	}
}
