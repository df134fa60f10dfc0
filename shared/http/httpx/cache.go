package httpx

import (
	"net/http"
	"strconv"
	"time"
)

// PasteCacheTTL is how long all shared caches together may keep an ungated paste.
const PasteCacheTTL = 5 * time.Second

// CachePolicy lets shared caches keep answers for a while. Browsers always ask again.
type CachePolicy struct {
	life  time.Duration
	usual []string
}

// NewCachePolicy returns the policy under which all caches together keep an answer for
// at most life, of which the process's own cache may already have used lag.
func NewCachePolicy(life, lag time.Duration) CachePolicy {
	return CachePolicy{life: life - lag, usual: cacheControl(life - lag)}
}

// Allow marks the answer about an ungated item as shareable, but not past
// the given expiry, which may be zero. An answer to a credential stays no-store.
func (s CachePolicy) Allow(w http.ResponseWriter, r *http.Request, now, expires time.Time) {
	if r.Header["Authorization"] != nil {
		return
	}
	value := s.usual
	if !expires.IsZero() && expires.Sub(now) < s.life {
		value = cacheControl(expires.Sub(now))
	}
	w.Header()["Cache-Control"] = value
}

func cacheControl(life time.Duration) []string {
	if life < time.Second {
		return noStore
	}
	// CloudFront serves stale content while the origin fails, unless told not to.
	return []string{"max-age=0, s-maxage=" + strconv.Itoa(int(life/time.Second)) + ", must-revalidate, stale-if-error=0"}
}
