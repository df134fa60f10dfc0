package service

import (
	"context"

	"snip/shared/abuse"
	"snip/shared/fault"
)

// AbuseArchive is the block lists and the reports in a part of an archive.
type AbuseArchive struct {
	Blocks  abuse.Blocks
	Reports []abuse.Report
}

// exportAbuse returns a page of up to limit records, and the cursor of the next. The first and the last cursor are empty.
func (s *Service) exportAbuse(ctx context.Context, cursor string, limit int) (page AbuseArchive, next string, err error) {
	if !plainID(cursor) {
		return page, "", errCursor
	}
	if cursor == "" {
		if page.Blocks, err = s.Blocks.Stored(ctx); err != nil {
			return page, "", err
		}
	}
	page.Reports, next, err = s.reports.List(ctx, cursor, limit)
	return page, next, err
}

func (s *Service) restoreAbuse(ctx context.Context, part AbuseArchive) error {
	if len(part.Blocks.Domains)+len(part.Blocks.Addresses) > 0 {
		err := s.Blocks.Change(ctx, func(b *abuse.Blocks) error {
			b.Domains, b.Addresses = append(b.Domains, part.Blocks.Domains...), append(b.Addresses, part.Blocks.Addresses...)
			return nil
		})
		if err != nil {
			return err
		}
	}
	for _, report := range part.Reports {
		if report.ID == "" || !plainID(report.ID) {
			return fault.New(fault.Invalid, "%.80q is not the id of a report", report.ID)
		}
		if err := s.reports.Put(ctx, report); err != nil {
			return err
		}
	}
	return nil
}
