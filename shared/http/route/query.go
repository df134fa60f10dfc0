package route

import "strings"

// queries names the query parameters of each route under /api/v1/ that has any.
var queries = map[string][]string{
	"listItems":     {"kind", "tag", "q", "sort", "cursor", "limit"},
	"listRevisions": {"cursor", "limit"},
	"listKeys":      {"cursor", "limit"},
	"listBlocks":    {"q", "cursor", "limit"},
	"listReports":   {"cursor", "limit"},
	"importFile":    {"owner", "dry_run", "from_line", "domain", "date_order", "decimal_mark", "timezone"},
	"exportLinks":   {"owner", "cursor"},
	"exportArchive": {"backup", "cursor"},
}

// Query returns the query parameters that the route takes, if they are a fixed set. They are not
// where the query holds a new item's options, or belongs to a visitor or to another service's protocol.
func (r Route) Query() (names []string, fixed bool) {
	creates := r.Function == Create || r.Name == "beginUpload"
	return queries[r.Name], strings.HasPrefix(r.Path, "/api/v1/") && !creates && r.Function != Resolve
}
