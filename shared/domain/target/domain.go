package target

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"
)

// The URL Standard also lets a host have commas, stars and more, but no such name is ever resolved.
var dnsName = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

// Host returns a host name, or the host of a URL, as it stands in a normalized target.
func Host(typed string) (string, error) {
	text := strings.TrimPrefix(strings.TrimSpace(typed), "*.")
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := parser.Parse(text)
	if err != nil || strings.Trim(u.Hostname(), ".") == "" || len(u.Hostname()) > 254 {
		return "", fmt.Errorf("%.60q is not a domain name", typed)
	}
	return strings.Trim(u.Hostname(), "."), nil
}

// Domain is Host for a domain to be blocked. It rejects what would block nothing, or something other than was meant.
func Domain(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	host, err := Host(typed)
	_, notAddress := netip.ParseAddr(strings.Trim(host, "[]"))
	switch isURL := strings.Contains(typed, "://"); {
	case strings.Contains(host, "*") || !isURL && strings.HasSuffix(typed, ".*"):
		return "", fmt.Errorf("%.60q has a wildcard; name each domain, which covers its subdomains, or a range such as 192.0.2.0/24", typed)
	case err != nil:
		return "", err
	case strings.Contains(host, ",") || strings.Contains(typed, ",http"):
		return "", fmt.Errorf("%.60q is more than one domain", typed)
	case notAddress == nil && (isURL || typed == host):
		return host, nil
	case notAddress == nil: // a browser reads 192.0.2 as 192.0.0.2, and a range as an address and a path
		return "", fmt.Errorf("%.60q is not a domain name or a whole IP address", typed)
	case !dnsName.MatchString(host) || !isURL && strings.Contains(strings.SplitN(typed, "/", 2)[0], "@"):
		return "", fmt.Errorf("%.60q is not a domain name", typed)
	}
	return host, nil
}
