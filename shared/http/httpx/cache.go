package httpx

import (
	"net/http"
	"strconv"
	"time"
)

// PasteCacheTTL is how long all shared caches together may keep an ungated paste.
const PasteCacheTTL = 5 * time.Second

// CachePolicy lets shared caches keep responses for a while. Browsers always ask again.
type CachePolicy struct {
	ttl    time.Duration
	header []string
}

// NewCachePolicy returns the policy under which all caches together keep a response for
// at most ttl, of which the process's own cache may already have used lag.
func NewCachePolicy(ttl, lag time.Duration) CachePolicy {
	return CachePolicy{ttl: ttl - lag, header: cacheControl(ttl - lag)}
}

// SetCacheControl marks the response about an ungated item as shareable, but not past
// the given expiry, which may be zero. A response to a credential stays no-store.
func (p CachePolicy) SetCacheControl(w http.ResponseWriter, r *http.Request, now, expires time.Time) {
	if r.Header["Authorization"] != nil {
		return
	}
	value := p.header
	if !expires.IsZero() && expires.Sub(now) < p.ttl {
		value = cacheControl(expires.Sub(now))
	}
	w.Header()["Cache-Control"] = value
}

func cacheControl(ttl time.Duration) []string {
	if ttl < time.Second {
		return noStore
	}
	// CloudFront serves stale content while the origin fails, unless told not to.
	return []string{"max-age=0, s-maxage=" + strconv.Itoa(int(ttl/time.Second)) + ", must-revalidate, stale-if-error=0"}
}
