package service

import (
	"context"
	"time"

	"snip/shared/access"
	"snip/shared/fault"
	"snip/shared/item"
	"snip/shared/limit"
	"snip/shared/settings"
)

func (s *Service) tier(caller access.Caller) settings.Tier {
	switch caller.Tier {
	case access.Admin:
		return settings.Tier{Largest: s.Settings.AdminLargest}
	case access.Premium:
		return s.Settings.Premium
	case access.Standard:
		return s.Settings.Standard
	default:
		return s.Settings.Anonymous
	}
}

// LargestPaste returns the size of the largest paste that the caller may make.
func (s *Service) LargestPaste(caller access.Caller) int64 {
	largest := s.tier(caller).Largest
	if daily := s.Settings.AnonymousDaily; caller.Tier == access.Anonymous && daily > 0 {
		largest = min(largest, daily)
	}
	return int64(largest)
}

// Charge counts n requests against the caller's rate. Identify has counted the first.
func (s *Service) Charge(ctx context.Context, caller access.Caller, n int64) error {
	tier := s.tier(caller)
	if tier.Rate == 0 {
		return nil
	}
	bucket := limit.Bucket{Name: caller.KeyID, PerSecond: tier.Rate, Burst: int64(tier.Burst), Refusal: "this key is sending requests faster than its tier allows; wait and try again"}
	if caller.Tier == access.Anonymous {
		bucket.Name, bucket.Refusal = "writes "+caller.Network(), "your address is writing too fast; wait and try again, or use a key"
	}
	return s.limiter.Take(ctx, bucket, n)
}

func (s *Service) tooLarge(caller access.Caller) error {
	return fault.New(fault.TooLarge, "the paste is larger than %s, the limit for the %s tier", settings.Size(s.LargestPaste(caller)), caller.Tier)
}

// admitBytes refuses a paste that is empty or too large, and counts any other against an anonymous caller's day.
func (s *Service) admitBytes(ctx context.Context, caller access.Caller, size int64) error {
	switch {
	case size <= 0:
		return fault.InField("content", "the paste is empty")
	case size > s.LargestPaste(caller):
		return s.tooLarge(caller)
	case caller.Tier != access.Anonymous:
		return nil
	}
	daily := s.Settings.AnonymousDaily
	return s.limiter.Take(ctx, limit.Bucket{
		Name: "bytes " + caller.Network(), PerSecond: float64(daily) / (24 * time.Hour).Seconds(), Burst: int64(daily),
		Refusal: "your address has stored as much as it may in a day; wait, or use a key",
	}, size)
}

// latestExpiry returns the latest that the caller may have the item expire, or zero if there is no limit.
func (s *Service) latestExpiry(caller access.Caller, it *item.Item, now time.Time) time.Time {
	large := it.Kind == item.Paste && max(it.Content.Size, it.LargestEarlier) > int64(s.Settings.AnonymousLarge)
	if !large || caller.Tier != access.Anonymous || s.Settings.AnonymousLargeLife == 0 {
		return time.Time{}
	}
	return now.Add(s.Settings.AnonymousLargeLife)
}

func (s *Service) checkLife(caller access.Caller, it *item.Item, now time.Time) error {
	if outlasts(it.Expires, s.latestExpiry(caller, it, now)) {
		return fault.InField("expires", "without a key, a paste that is or was over %s may live at most %g days", s.Settings.AnonymousLarge, s.Settings.AnonymousLargeLife.Hours()/24)
	}
	return nil
}

func (s *Service) defaultExpiry(caller access.Caller, it *item.Item, now time.Time) (expires time.Time) {
	if it.Kind == item.Paste && s.Settings.PasteLife > 0 {
		if expires = later(now, it.Starts).Add(s.Settings.PasteLife); expires.After(item.LastMoment) {
			expires = item.LastMoment
		}
	}
	if latest := s.latestExpiry(caller, it, now); outlasts(expires, latest) {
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
