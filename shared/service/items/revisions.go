package items

import (
	"cmp"
	"context"
	"strconv"

	"snip/shared/domain/access"
	"snip/shared/domain/item"
	"snip/shared/domain/naming"
	"snip/shared/service/paging"
	"snip/shared/storage/catalog"
)

// History is one page of a paste's revisions, newest first.
type History struct {
	Item      *item.Item
	Revisions []item.Revision
	Next      string
}

// Revisions returns a page of a paste's history.
func (l *Lister) Revisions(ctx context.Context, caller access.Caller, name naming.Name, p paging.Page) (History, error) {
	e, err := l.reader.GetEditable(ctx, caller, item.Paste, name)
	limit, badPage := p.Size()
	if err := cmp.Or(err, badPage); err != nil {
		return History{}, err
	}
	h, below := History{Item: e.Item}, e.Revision
	if p.Cursor == "" {
		h.Revisions = []item.Revision{{Number: e.Revision, Content: *e.Content}}
	} else if below, err = strconv.Atoi(p.Cursor); err != nil || below < 2 || below > e.Revision {
		return History{}, paging.ErrBadCursor
	}
	if room := limit - len(h.Revisions); room > 0 && below > 1 {
		earlier, err := l.cfg.Catalog.EarlierRevisions(ctx, catalog.RefOf(e.Item), below, room)
		if err != nil {
			return History{}, err
		}
		h.Revisions = append(h.Revisions, earlier...)
	}
	if len(h.Revisions) == limit && h.Revisions[limit-1].Number > 1 {
		h.Next = strconv.Itoa(h.Revisions[limit-1].Number)
	}
	return h, nil
}
