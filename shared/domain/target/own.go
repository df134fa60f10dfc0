package target

import (
	"net/url"
	"slices"
	"strings"
)

// ItemNames returns the names that may be meant, best first, by an id or by any address of an item on this service.
func (p *Policy) ItemNames(typed string) []string {
	path, own := p.ownPath(typed)
	switch {
	case own:
	case strings.Contains(typed, "://"):
		return nil
	default: // an imported code may itself look like a host and a path
		path = strings.TrimPrefix(typed, "/")
	}
	names := []string{path, strings.TrimSuffix(path, "+")}
	for _, prefix := range []string{"p/", "raw/", "-/manage/"} {
		if rest, ok := strings.CutPrefix(path, prefix); ok {
			id, _, _ := strings.Cut(rest, "/")
			names = append(names, rest, id)
		}
	}
	return slices.Compact(names)
}

// IsElsewhere reports whether the text is an address on another site.
func (p *Policy) IsElsewhere(typed string) bool {
	_, own := p.ownPath(typed)
	return !own && (strings.Contains(typed, "://") || strings.Contains(typed, "/") && beginsWithHost.MatchString(typed))
}

// ownPath returns the unescaped path, without its first slash, of an address on this service.
func (p *Policy) ownPath(typed string) (path string, own bool) {
	if !strings.Contains(typed, "://") {
		if strings.Index(typed, "/") <= 0 {
			return "", false
		}
		typed = "https://" + typed
	}
	u, err := parser.Parse(typed)
	if err != nil || hostAndPort(u) != p.ownHost {
		return "", false
	}
	path = strings.TrimPrefix(u.Pathname(), "/")
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	return path, true
}
