package service

import (
	"context"
	"time"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/domain/settings"
	"snip/shared/service/ratelimit"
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
	bucket := ratelimit.Bucket{Name: caller.KeyID, PerSecond: tier.Rate, Burst: int64(tier.Burst), Message: "this key is sending requests faster than its tier allows; wait and try again"}
	if caller.Tier == access.Anonymous {
		bucket.Name, bucket.Message = "writes "+caller.Network(), "your address is writing too fast; wait and try again, or sign in with a key"
	}
	return s.limiter.Take(ctx, bucket, n)
}

func (s *Service) tooLarge(caller access.Caller) error {
	who := "with your key"
	if caller.Tier == access.Anonymous {
		who = "without signing in"
	}
	return fault.New(fault.TooLarge, "the paste is larger than %s, the most that you can share %s", settings.Size(s.LargestPaste(caller)), who).
		WithHint("that is the limit for the %s tier", caller.Tier)
}

// checkSize refuses a paste that is empty or too large.
func (s *Service) checkSize(caller access.Caller, size int64) error {
	switch {
	case size <= 0:
		return fault.InField("content", "the paste is empty")
	case size > s.LargestPaste(caller):
		return s.tooLarge(caller)
	}
	return nil
}

// storedBytes returns what a new item counts for against an anonymous caller's day.
func storedBytes(it *item.Item) int64 {
	if it.Content == nil {
		return it.OptionBytes()
	}
	return it.OptionBytes() + it.Content.Size
}

// chargeBytes counts bytes that are about to be stored against an anonymous caller's day.
func (s *Service) chargeBytes(ctx context.Context, caller access.Caller, n int64) error {
	return s.withDailyBytes(ctx, caller, n, s.limiter.Take)
}

// refundBytes undoes chargeBytes when nothing was stored after all. A failure leaves the charge, which lapses within a day.
func (s *Service) refundBytes(ctx context.Context, caller access.Caller, n int64) {
	_ = s.withDailyBytes(context.WithoutCancel(ctx), caller, n, s.limiter.Refund)
}

func (s *Service) withDailyBytes(ctx context.Context, caller access.Caller, n int64, use func(context.Context, ratelimit.Bucket, int64) error) error {
	daily := int64(s.Settings.AnonymousDaily)
	if caller.Tier != access.Anonymous || daily == 0 || n <= 0 {
		return nil
	}
	return use(ctx, ratelimit.Bucket{
		Name: "bytes " + caller.Network(), PerSecond: float64(daily) / (24 * time.Hour).Seconds(), Burst: daily,
		Message: "your address has stored as much as it may in a day; wait, or sign in with a key",
	}, min(n, daily)) // so that the largest paste fits with its name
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
		expires = item.ClampTime(later(now, it.Starts).Add(s.Settings.PasteLife))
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
