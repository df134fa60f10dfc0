package quota

import (
	"time"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
)

// latestExpiry returns the latest that the caller may have the item expire, or zero if there is no limit.
func (q *Quotas) latestExpiry(caller access.Caller, it *item.Item, now time.Time) time.Time {
	large := it.Kind == item.Paste && max(it.Content.Size, it.LargestEarlier) > int64(q.settings.AnonymousLarge)
	if !large || caller.Tier != access.Anonymous || q.settings.AnonymousLargeLife == 0 {
		return time.Time{}
	}
	return now.Add(q.settings.AnonymousLargeLife)
}

// CheckExpiry refuses an item that would live longer than the caller may have it.
func (q *Quotas) CheckExpiry(caller access.Caller, it *item.Item, now time.Time) error {
	if outlasts(it.Expires, q.latestExpiry(caller, it, now)) {
		return fault.InField("expires", "without a key, a paste that is or was over %s may live at most %g days", q.settings.AnonymousLarge, q.settings.AnonymousLargeLife.Hours()/24)
	}
	return nil
}

// DefaultExpiry returns the expiry of a new item whose caller names none.
func (q *Quotas) DefaultExpiry(caller access.Caller, it *item.Item, now time.Time) (expires time.Time) {
	if it.Kind == item.Paste && q.settings.PasteLife > 0 {
		expires = item.ClampTime(later(now, it.Starts).Add(q.settings.PasteLife))
	}
	if latest := q.latestExpiry(caller, it, now); outlasts(expires, latest) {
		return latest
	}
	return expires
}

// outlasts compares two expiries, of which zero means never.
func outlasts(a, b time.Time) bool { return !b.IsZero() && (a.IsZero() || a.After(b)) }

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
