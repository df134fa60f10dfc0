package service

import (
	"cmp"
	"context"
	"strings"

	"snip/shared/domain/fault"
	"snip/shared/service/blocklist"
)

// AbuseArchive is the block lists and the reports in a part of an archive.
type AbuseArchive struct {
	Blocks  blocklist.Blocks
	Reports []blocklist.Report
}

// exportAbuse returns a page of the block lists or, after those, of up to limit reports, and the cursor
// of the next. The first and the last cursor are empty.
func (s *Service) exportAbuse(ctx context.Context, cursor string, limit int) (page AbuseArchive, next string, err error) {
	const inReports = "/" // which no entry of a block list begins with
	after, blocksDone := strings.CutPrefix(cursor, inReports)
	if !blocksDone {
		blocks, err := s.Blocks.List(ctx, blocklist.Query{After: after})
		return AbuseArchive{Blocks: blocks.Blocks}, cmp.Or(blocks.Next, inReports), err
	}
	if !plainID(after) {
		return page, "", errCursor
	}
	if page.Reports, next, err = s.reports.List(ctx, after, limit); next != "" {
		next = inReports + next
	}
	return page, next, err
}

func (s *Service) restoreAbuse(ctx context.Context, part AbuseArchive) error {
	if _, err := s.Blocks.Add(ctx, part.Blocks); err != nil {
		return err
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
