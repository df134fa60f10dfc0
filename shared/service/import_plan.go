package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/service/visits"
	"snip/shared/storage/catalog"
)

// plan judges the rows in order, and returns what to write and how many rows it reached.
func (im *Import) plan(ctx context.Context, batch []*incomingLink) (changes []change, reached int, err error) {
	if err := im.look(ctx, batch); err != nil {
		return nil, 0, err
	}
	for i, in := range batch {
		if !in.paid && im.mustStop(i) {
			return changes, i, nil
		}
		if in.link == nil || !im.isNew(in) {
			continue
		}
		ch, err := im.add(ctx, in)
		if fault.Is(err, fault.RateLimited) {
			im.RetryAfter = fault.From(err).RetryAfter
			return changes, i, nil
		} else if err != nil {
			return nil, 0, err
		}
		changes = append(changes, ch)
	}
	return changes, len(batch), nil
}

// mustStop reports whether to leave a batch's rows from one on for another request. Each request does a few.
func (im *Import) mustStop(row int) bool {
	done := im.Created + im.Present + len(im.Refused) + row
	return done > linksPerRequest && (len(im.Refused) >= maxRefusals || im.service.Now().After(im.deadline))
}

// look reads what the rows may run into. A dry run keeps what it would have written.
func (im *Import) look(ctx context.Context, batch []*incomingLink) error {
	if !im.dryRun {
		im.survey = catalog.NameSet{}
		clear(im.receipts)
	}
	var names, digests []string
	for _, in := range batch {
		if in.receipt == "" {
			names = append(names, in.ID())
		} else if im.receipts[in.receipt] == nil {
			digests = append(digests, in.receipt)
		}
	}
	s := im.service
	receipts, err := s.Catalog.ImportMarkers(ctx, s.regions.Local, digests...)
	if err != nil {
		return err
	}
	maps.Copy(im.receipts, receipts)
	return s.Catalog.LoadNames(ctx, &im.survey, names)
}

// isNew reports whether a row is to be written. If not, it notes in the row what came of it.
func (im *Import) isNew(in *incomingLink) bool {
	now, name := im.service.Now(), in.ID()
	in.present, in.refusal = false, nil
	var holders [2]*item.Item
	var wasHere bool
	if name == "" {
		receipt := im.receipts[in.receipt]
		holders[0], wasHere = receipt.Item, receipt.Exists()
	} else {
		exact, alias := im.survey.Slots(name)
		holders, wasHere = [2]*item.Item{exact.Item, alias.Item}, exact.Item != nil || alias.Item != nil
	}
	for _, holder := range holders {
		switch {
		case holder.Live(now) && holder.UID == in.link.UID:
			return false // written before a conflict elsewhere in the batch
		case holder.Live(now):
			in.refusal = compare(in, holder)
			in.present = in.refusal == nil
			return false
		case holder != nil && holder.Owner == item.TakenDown:
			in.refusal = fmt.Errorf("%.80q was taken down, and no import can use it again", name)
			return false
		case !im.owner.CanReuseName(holder):
			in.refusal = fmt.Errorf("%.80q is taken, by a user who held it before", name)
			return false
		}
	}
	someoneElses := func(it *item.Item) bool { return it.Owner != im.owner.User && (it.Live(now) || it.Owner != "") }
	switch {
	case slices.ContainsFunc(im.survey.Shadowed(name), someoneElses):
		in.refusal = fmt.Errorf("%.80q would take the visitors of someone else's item, whose name differs only in how it ends", name)
	case wasHere && in.link.MaxViews > 0:
		in.refusal = errors.New("the link has been here and has ended, and importing it again would give back the views that were spent")
	case in.HasPassword && in.Password.Value == "":
		in.refusal = errors.New("the link has a password, which the file does not hold; put one in a column named password")
	}
	return in.refusal == nil
}

// compare says why a live item cannot stand for a row. It tells nothing of another user's item.
func compare(in *incomingLink, holder *item.Item) error {
	link := in.link
	switch {
	case holder.Owner != link.Owner:
		return fmt.Errorf("%.80q is taken by someone else's item", in.ID())
	case holder.URL != link.URL && holder.ID != in.ID():
		return fmt.Errorf("%.80q is taken by the alias %.80q, which matches in any letter case and leads elsewhere", in.ID(), holder.ID)
	case holder.URL != link.URL:
		return fmt.Errorf("%.80q is taken by an item that leads elsewhere", in.ID())
	case (in.HasPassword || in.Password.Value != "") && holder.PasswordHash == "", link.Private && !holder.Private, link.Paused && !holder.Paused,
		link.MaxViews > 0 && holder.MaxViews == 0, !link.Expires.IsZero() && holder.Expires.IsZero(), !link.Starts.IsZero() && holder.Starts.IsZero():
		return fmt.Errorf("the link is already here as %.80q, without this row's limits on who opens it or when; edit or delete that link", holder.ID)
	}
	return nil
}

// add returns the change that makes a row's link.
func (im *Import) add(ctx context.Context, in *incomingLink) (ch change, err error) {
	s, link := im.service, in.link
	if im.dryRun {
		link.PasswordHash = in.Password.Value // never stored, and enough for later rows to see that it has one
	} else {
		if err := im.pay(ctx, in); err != nil {
			return ch, err
		}
		if in.receipt != "" { // a new one at each attempt, since an import may hold any id
			if link.ID, err = s.IDs.Next(ctx); err != nil {
				return ch, err
			}
		}
	}
	if in.receipt != "" {
		ch.writes = append(s.Catalog.Writes(catalog.Change{New: link}, s.Now()), im.receipts[in.receipt].Put(link))
	} else {
		own, other := im.survey.Slots(link.ID)
		if link.Alias {
			own, other = other, own
		}
		ch.writes = s.occupy(catalog.Change{Old: own, New: link}, other)
		im.survey.Add(link)
	}
	ch.home, ch.writes = s.Catalog.Home(link), append(ch.writes, visits.InitialCounts(link, visits.Counts{Total: in.Visits})...)
	return ch, nil
}

// pay does, once for a row, what costs the caller's rate or the server's time.
func (im *Import) pay(ctx context.Context, in *incomingLink) (err error) {
	if in.paid {
		return nil
	}
	if im.paidFor == 0 {
		if err := im.service.Charge(ctx, im.caller, 1); err != nil {
			return err
		}
		im.paidFor = linksPerRequest
	}
	im.paidFor--
	in.paid = true
	in.link.PasswordHash, err = im.service.hashPassword(ctx, im.caller, in.Password.Value)
	return err
}
