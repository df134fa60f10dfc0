package moderation

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/domain/naming"
	"snip/shared/service/items"
	"snip/shared/service/paging"
	"snip/shared/service/reports"
)

// OpenReport is a report, and what has become of its item. Where that cannot be told, neither field is set.
type OpenReport struct {
	reports.Report
	Live  *item.Item
	Ended bool
}

// ListReports returns a page of reports, newest first.
func (s *Service) ListReports(ctx context.Context, caller access.Caller, p paging.Page) ([]OpenReport, string, error) {
	size, badPage := p.Size()
	if err := cmp.Or(caller.RequireAdmin(), badPage); err != nil {
		return nil, "", err
	}
	page, next, err := s.cfg.Reports.List(ctx, p.Cursor, size)
	if err != nil {
		return nil, "", err
	}
	open, workers := make([]OpenReport, len(page)), new(errgroup.Group)
	workers.SetLimit(s.cfg.Parallelism)
	for i, report := range page {
		workers.Go(func() (err error) {
			if open[i], err = s.withItem(ctx, report); fault.Is(err, fault.Unavailable) {
				return nil // one region's outage must not hide the whole inbox
			}
			return err
		})
	}
	return open, next, workers.Wait()
}

func (s *Service) withItem(ctx context.Context, report reports.Report) (OpenReport, error) {
	switch e, err := s.cfg.Catalog.GetExact(ctx, naming.Name{ID: report.Item}, s.cfg.Now()); {
	case fault.Is(err, fault.NotFound):
		return OpenReport{Report: report, Ended: true}, nil
	case err != nil:
		return OpenReport{Report: report}, err
	case !report.MayBeAbout(e.Item):
		return OpenReport{Report: report, Ended: true}, nil
	case report.Fingerprint == "" && e.Kind == item.Link && e.TokenHash == nil && !e.Reuse:
		return OpenReport{Report: report}, nil // an imported link's date is its file's, so it may have come later
	default:
		return OpenReport{Report: report, Live: e.Item}, nil
	}
}

// DismissReport removes a report.
func (s *Service) DismissReport(ctx context.Context, caller access.Caller, id string) error {
	if err := cmp.Or(caller.RequireAdmin(), paging.CheckID(id)); err != nil {
		return err
	}
	return s.cfg.Reports.Dismiss(ctx, id)
}

// TakeDown deletes the item that a report is about, and no other that holds its name. It returns the item's id.
func (s *Service) TakeDown(ctx context.Context, caller access.Caller, reportID string) (string, error) {
	if err := cmp.Or(caller.RequireAdmin(), paging.CheckID(reportID)); err != nil {
		return "", err
	}
	report, err := s.cfg.Reports.Get(ctx, reportID)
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
		return report.Item, s.cfg.Editor.Delete(ctx, caller, items.AnyKind, open.Live.LookupName())
	}
}
