package blackbox

import (
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sharedCacheTTL returns how much longer a shared cache may keep a response, and asserts that a browser may not.
func (a *response) sharedCacheTTL() time.Duration {
	a.s.Helper()
	directives := map[string]string{}
	for directive := range strings.SplitSeq(a.Header.Get("Cache-Control"), ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(directive), "=")
		directives[name] = value
	}
	_, noStore := directives["no-store"]
	_, noCache := directives["no-cache"]
	if noStore || noCache {
		return 0
	}
	assert.Equal(a.s, "0", directives["max-age"], "a browser must ask again for %s", a)
	if directives["s-maxage"] == "" {
		return 0
	}
	assert.Equal(a.s, "0", directives["stale-if-error"], "CloudFront would otherwise serve it for as long as the origin fails")
	seconds, err := strconv.Atoi(directives["s-maxage"])
	require.NoError(a.s, err)
	return time.Duration(seconds) * time.Second
}

func caching(s *suite) {
	s.runParallel("shared caches may keep a link for a minute, and browsers not at all", func(s *suite) {
		for _, permanent := range []bool{false, true} {
			link := s.link(fields{"permanent": permanent})
			assert.Positive(s, s.get(link.ShortURL).send().sharedCacheTTL())
			for _, path := range []string{shortPath(link), "/api/v1/long/" + link.ID, pagePath(link), apiPath(link)} {
				assert.LessOrEqual(s, s.get(path).send().sharedCacheTTL(), time.Minute, path)
			}
		}
	})

	s.runParallel("shared caches may keep a paste for five seconds", func(s *suite) {
		paste, large := s.paste(nil), s.paste(fields{"content": strings.Repeat("x", mib+1)})
		for _, c := range []*request{s.get(paste.ShortURL), s.get(paste.ShortURL).inBrowser(), s.get(paste.RawURL), s.get(apiPath(paste)), s.get(large.RawURL)} {
			assert.LessOrEqual(s, c.want(200, 302).sharedCacheTTL(), 5*time.Second, c.url)
		}
	})

	s.runParallel("a page and the bytes at its address are cached apart", func(s *suite) {
		paste := s.paste(nil)
		for _, c := range []*request{s.get(paste.ShortURL), s.get(paste.ShortURL).inBrowser()} {
			assert.Regexp(s, `\bAccept($|,)`, strings.Join(c.want(200).Header.Values("Vary"), ","))
		}
	})

	s.runParallel("nothing is kept past its expiry", func(s *suite) {
		link, paste := s.link(fields{"expires": "20s"}), s.paste(fields{"expires": "3s"})
		assert.Less(s, s.get(link.ShortURL).send().sharedCacheTTL(), 20*time.Second)
		assert.Less(s, s.get(paste.RawURL).send().sharedCacheTTL(), 3*time.Second)
	})

	s.runParallel("a redirect that depends on the query, or may soon be wrong, is not kept", func(s *suite) {
		forwarding := s.link(fields{"forward_query": true})
		for _, path := range []string{shortPath(forwarding), shortPath(forwarding) + "?a=1", shortPath(s.link(fields{"starts": "1h"}))} {
			s.get(path).want(302).assertNoStore()
		}
	})

	s.runParallel("a name that was looked for resolves as soon as it is taken", func(s *suite) {
		alias := unique("soon")
		s.get("/" + alias).want(302).assertNoStore()
		link := s.link(fields{"alias": alias})
		assert.Equal(s, link.URL, s.destination("/"+alias))
	})
}
