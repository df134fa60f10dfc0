package backup

import (
	"cmp"
	"context"
	"strings"

	"snip/shared/domain/fault"
	"snip/shared/service/blocklist"
	"snip/shared/service/paging"
	"snip/shared/service/reports"
)

// Moderation is the block lists and the reports in a part of an archive.
type Moderation struct {
	Blocks  blocklist.Blocks
	Reports []reports.Report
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

func (s *Service) restoreModeration(ctx context.Context, part Moderation) error {
	if _, err := s.cfg.Blocks.Add(ctx, part.Blocks); err != nil {
		return err
	}
	for _, report := range part.Reports {
		if report.ID == "" || !paging.IsID(report.ID) {
			return fault.New(fault.Invalid, "%.80q is not the id of a report", report.ID)
		}
		if err := s.cfg.Reports.Put(ctx, report); err != nil {
			return err
		}
	}
	return nil
}
