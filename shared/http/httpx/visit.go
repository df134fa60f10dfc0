package httpx

import (
	"net/http"

	"snip/shared/domain/access"
	"snip/shared/storage/catalog"
)

// VisitCounter notes a visit to an item. It is nil where visits are counted from the CDN's logs.
type VisitCounter func(*http.Request, catalog.Entry)

// Count notes the request if the decision about it says so, and it is not a HEAD.
func (count VisitCounter) Count(r *http.Request, e catalog.Entry, d access.Decision) {
	if count != nil && d.CountsAsVisit && r.Method != http.MethodHead {
		count(r, e)
	}
}
