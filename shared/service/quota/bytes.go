package quota

import (
	"context"
	"errors"
	"io"
	"time"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/settings"
	"snip/shared/service/ratelimit"
)

// CheckSpace rejects new items and content when storage is nearly full.
func (q *Quotas) CheckSpace() error { return q.checkSpace() }

// LargestPaste returns the size of the largest paste that the caller may make.
func (q *Quotas) LargestPaste(caller access.Caller) int64 {
	largest := q.tier(caller).Largest
	if daily := q.settings.AnonymousDaily; caller.Tier == access.Anonymous && daily > 0 {
		largest = min(largest, daily)
	}
	return int64(largest)
}

// TooLarge returns the error for a paste over LargestPaste.
func (q *Quotas) TooLarge(caller access.Caller) error {
	who := "with your key"
	if caller.Tier == access.Anonymous {
		who = "without signing in"
	}
	return fault.New(fault.TooLarge, "the paste is larger than %s, the most that you can share %s", settings.Size(q.LargestPaste(caller)), who).
		WithHint("that is the limit for the %s tier", caller.Tier)
}

// CheckSize rejects a paste that is empty or too large.
func (q *Quotas) CheckSize(caller access.Caller, size int64) error {
	switch {
	case size <= 0:
		return fault.InField("content", "the paste is empty")
	case size > q.LargestPaste(caller):
		return q.TooLarge(caller)
	}
	return nil
}

// LimitBody returns a reader that fails once the body is larger than the caller's largest paste.
func (q *Quotas) LimitBody(caller access.Caller, body io.Reader) io.Reader {
	return &limitedReader{body, q.LargestPaste(caller), func() error { return q.TooLarge(caller) }}
}

type limitedReader struct {
	io.Reader
	left     int64
	tooLarge func() error
}

func (r *limitedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if r.left -= int64(n); r.left < 0 && (err == nil || errors.Is(err, io.EOF)) {
		return n, r.tooLarge()
	}
	return n, err
}

// ChargeDailyBytes counts bytes that are about to be stored against an anonymous caller's day.
func (q *Quotas) ChargeDailyBytes(ctx context.Context, caller access.Caller, n int64) error {
	return q.applyByteBucket(ctx, caller, n, q.limiter.Take)
}

// RefundDailyBytes undoes ChargeDailyBytes when nothing was stored after all. A failure leaves the charge, which lapses within a day.
func (q *Quotas) RefundDailyBytes(ctx context.Context, caller access.Caller, n int64) {
	_ = q.applyByteBucket(context.WithoutCancel(ctx), caller, n, q.limiter.Refund)
}

// CheckDailyBytes fails as ChargeDailyBytes would, and charges nothing.
func (q *Quotas) CheckDailyBytes(ctx context.Context, caller access.Caller, n int64) error {
	return q.applyByteBucket(ctx, caller, n, q.limiter.Peek)
}

func (q *Quotas) applyByteBucket(ctx context.Context, caller access.Caller, n int64, use func(context.Context, ratelimit.Bucket, int64) error) error {
	daily := int64(q.settings.AnonymousDaily)
	if caller.Tier != access.Anonymous || daily == 0 || n <= 0 {
		return nil
	}
	return use(ctx, ratelimit.Bucket{
		Name: "bytes " + caller.AddressKey(), PerSecond: float64(daily) / (24 * time.Hour).Seconds(), Burst: daily,
		Message: "your address has stored as much as it may in a day; wait, or sign in with a key",
	}, min(n, daily)) // so that the largest paste fits with its name
}
