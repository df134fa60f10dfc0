package naming

import "strings"

// Reserved reports whether a first path segment belongs to the service, in any letter case.
// To add one would hide somebody's alias, so new routes go under -, api or p.
func Reserved(segment string) bool {
	switch strings.ToLower(segment) {
	case "-", "api", "documents", "favicon.ico", "p", "raw", "rest", "robots.txt", "url", "v4",
		"ping", "sping": // API Gateway serves these itself
		return true
	}
	return false
}
