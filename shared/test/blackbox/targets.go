package blackbox

import (
	"net/http"
	"strings"

	"github.com/stretchr/testify/assert"

	"snip/shared/domain/item"
)

func targets(s *suite) {
	longest := "https://example.com/" + strings.Repeat("a", 4096-len("https://example.com/"))

	s.runParallel("a target in its final form comes back byte for byte", func(s *suite) {
		for _, target := range []string{
			"https://example.com/a%20b/c%2Fd?q=x+y&z=%2B",
			"https://example.com/?flag#top",
			"https://example.com/?b=2&a=1&a=&&",
			"https://example.com//a;b/%2f%zz?#",
			"http://[2001:db8::1]:8080/",
			"mailto:team@example.com?subject=Hi",
			"tel:+1-555-0100",
			"sms:+15550100?body=hi%20there",
			longest,
		} {
			link := s.link(fields{"url": target})
			assert.Equal(s, target, link.URL)
			assert.Equal(s, target, s.destination(shortPath(link)))
		}
	})

	s.runParallel("a visitor lands where a browser would", func(s *suite) {
		for target, want := range map[string]string{
			"https://bücher.example/straße":    "https://xn--bcher-kva.example/stra%C3%9Fe",
			"https://example.com/é%C3%A9?é#é":  "https://example.com/%C3%A9%C3%A9?%C3%A9#%C3%A9",
			"HTTPS://Example.COM:443/a/../B c": "https://example.com/B%20c",
			`https:\\example.com\a`:            "https://example.com/a",
			" \thttps://example.com/x\r\n":     "https://example.com/x",
			"example.com/x":                    "https://example.com/x",
			"example.com:8443/x?to=http://a":   "https://example.com:8443/x?to=http://a",
			"www.example.com":                  "https://www.example.com/",
		} {
			assert.Equal(s, want, s.destination(shortPath(s.link(fields{"url": target}))), target)
		}
	})

	s.runParallel("a line break in a target makes no header", func(s *suite) {
		for _, target := range []string{"https://example.com/\r\nSet-Cookie: a=b", "mailto:a@example.com\nSet-Cookie: a=b", "https://example.com/%0d%0aSet-Cookie:a=b"} {
			if made := s.create(item.Link, fields{"url": target}).want(201, 400); made.StatusCode == http.StatusCreated {
				assert.Empty(s, s.get(made.item().ShortURL).want(302).Header.Values("Set-Cookie"))
			}
		}
	})

	s.runParallel("a bad target is rejected wherever one can be given", func(s *suite) {
		link := s.link(nil)
		for _, target := range []string{
			" ", "not a url", "https://", "https://exa mple.com/", "https://example.com:99999/", "/relative",
			" JavaScript:alert(1)", "java\tscript:alert(1)", "\x01javascript:alert(1)", "javascript://example.com/%0Aalert(1)",
			"data:text/html,<b>", "file:///etc/hosts", "blob:https://example.com/1", "vbscript:x", "ftp://example.com/",
			"https://user:secret@example.com/", "https://bank.example@example.com/",
			link.ShortURL, strings.ToUpper(s.BaseURL) + "/./" + link.ID + "?x",
			longest + "a",
		} {
			s.create(item.Link, fields{"url": target}).wantError(400, "url")
			s.create(item.Link, fields{"fallback_url": target, "expires": "1h"}).wantError(400, "fallback_url")
			s.edit(link, fields{"url": target}).as(s.owner.Key).wantError(400, "url")
		}
		s.create(item.Link, nil).json(fields{}).wantError(400, "url")
		assert.Equal(s, link.URL, s.destination(shortPath(link)))
	})
}
