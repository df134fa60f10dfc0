package blackbox

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

// block adds an entry to a block list until the test ends, and returns the request that removes it.
func (s *suite) block(list, entry string) *request {
	s.Helper()
	s.post("/api/v1/blocks").as(s.AdminKey).json(fields{list: entry}).want(201)
	unblock := s.delete("/api/v1/blocks/" + entry).as(s.AdminKey)
	s.Cleanup(func() { unblock.send() })
	return unblock
}

// blockAll sends the text of a list, and lifts its blocks when the test ends.
func (s *suite) blockAll(list string) apitypes.BlockChanges {
	s.Helper()
	s.Cleanup(func() { s.post("/api/v1/blocks/remove").as(s.AdminKey).body(list).send() })
	return decode[apitypes.BlockChanges](s.post("/api/v1/blocks/add").as(s.AdminKey).body(list).want(200))
}

// searchBlocks returns the entries that contain some text.
func (s *suite) searchBlocks(containing string) []string {
	s.Helper()
	return collect(s, "/api/v1/blocks?limit=2&q="+url.QueryEscape(containing), s.AdminKey, func(p apitypes.BlockPage) ([]string, *string) {
		return append(p.Domains, p.Addresses...), p.Next
	})
}

func blocks(s *suite) {
	s.runParallel("blocking a domain stops its old links and new ones, until it is unblocked", func(s *suite) {
		domain := unique("bad") + ".example"
		old, gated := s.link(fields{"url": "https://www." + domain + "/"}), s.link(fields{"url": "https://" + domain + "/", "max_views": 1})
		fallen := s.link(fields{"expires": "1s", "fallback_url": old.URL})
		s.await("the fallback is used", func() bool { return s.destination(shortPath(fallen)) == old.URL })
		unblock := s.block("domain", strings.ToUpper(domain))
		assert.Contains(s, s.searchBlocks(domain), domain)

		time.Sleep(s.Lag) // every instance must have heard
		for _, link := range []apitypes.Item{old, fallen} {
			assert.Equal(s, notFound, s.destination(shortPath(link)))
			s.get("/api/v1/long/" + link.ID).want(404)
			s.get(pagePath(link)).inBrowser().send().assertHides(domain)
		}
		s.post(pagePath(gated)).want(404)
		for _, host := range []string{domain, "a.b." + domain, domain + ".", strings.ToUpper(domain) + ":8443", strings.Replace(domain, ".", "。", 1)} {
			s.create(item.Link, fields{"url": "http://" + host + "/x"}).wantError(400, "blocked")
		}
		s.edit(s.link(fields{"url": "https://not" + domain + "/" + domain}), fields{"url": old.URL}).wantError(400, "blocked")

		unblock.want(200)
		unblock.want(404)
		s.awaitDestination(shortPath(old), old.URL)
	})

	s.runParallel("addresses and ranges are blocked and unblocked", func(s *suite) {
		for _, entry := range []string{"203.0.113.0/24", "2001:db8::/48"} {
			unblock := s.block("address", entry)
			assert.Contains(s, s.searchBlocks(entry), entry)
			unblock.want(200)
			assert.NotContains(s, s.searchBlocks(entry), entry)
		}
		for _, body := range []fields{{}, {"address": "example.com"}, {"address": "203.0.113.0/33"}, {"domain": "a b"}, {"domain": "a.example", "address": "203.0.113.1"}} {
			s.post("/api/v1/blocks").as(s.AdminKey).json(body).wantError(400)
		}
	})

	s.runParallel("what would block nothing, or something else, is rejected", func(s *suite) {
		for _, domain := range []string{"a.example,b.example", "https://a.example/,https://b.example/", "evil.*", "198.51.100.*", "198.51.100.0/24", "spammer@mail.example"} {
			s.post("/api/v1/blocks").as(s.AdminKey).json(fields{"domain": domain}).wantError(400)
		}
	})

	s.runParallel("blocking an address stops links to it, and blocking a range does not", func(s *suite) {
		link := s.link(fields{"url": "http://198.51.100.7:8080/login"})
		neighbour := s.link(fields{"url": "http://198.51.100.6/"})
		s.block("address", "198.51.100.7")
		s.block("address", "198.51.100.0/29")
		time.Sleep(s.Lag)
		assert.Equal(s, neighbour.URL, s.destination(shortPath(neighbour)))
		assert.Equal(s, notFound, s.destination(shortPath(link)))
		for _, host := range []string{"198.51.100.7", "0xc6336407", "[::ffff:198.51.100.7]"} {
			s.create(item.Link, fields{"url": "http://" + host + "/"}).wantError(400, "blocked")
		}
	})

	s.runParallel("unblocking removes one entry", func(s *suite) {
		asDomain, asRange := s.block("domain", "198.51.100.64"), s.block("address", "198.51.100.64/30")
		s.block("address", "198.51.100.64")
		asRange.want(200)
		assert.Equal(s, []string{"198.51.100.64", "198.51.100.64/32"}, s.searchBlocks("198.51.100.64"))
		asDomain.want(200)
		assert.Equal(s, []string{"198.51.100.64/32"}, s.searchBlocks("198.51.100.64"))
	})

	s.runParallel("a list is read as it is published or typed", func(s *suite) {
		site := unique("list") + ".example"
		list := strings.ReplaceAll("\uFEFF# A comment, on not.SITE\r\n! Homepage: https://home.SITE/\r\nA.SITE,b.SITE, *.c.SITE\r\n0.0.0.0 d.SITE e.SITE # hosts\n127.0.0.1 localhost\n"+
			"https://f.SITE/x,y.html\n198.51.100.128/30 ; listed\nb.SITE\nevil.*\ndomain\n", "SITE", site)
		changes := s.blockAll(list)
		assert.Equal(s, apitypes.BlockChanges{Changed: 7, Unchanged: 1, Refused: 2, Reasons: changes.Reasons}, changes)
		assert.Regexp(s, `"evil\.\*" has a wildcard.*"domain" has no dot`, strings.Join(changes.Reasons, " "))
		assert.Equal(s, []string{"a." + site, "b." + site, "c." + site, "d." + site, "e." + site, "f." + site}, s.searchBlocks(site))
		assert.Equal(s, 8, s.blockAll(list).Unchanged)
	})

	s.runParallel("a list too long for one record is stored, and lifted", func(s *suite) {
		if s.CleanUp {
			s.Skip("not run: the operator's own entries would move to shards with the long list, and stay there")
		}
		const count = 30_000
		site := unique("bulk") + ".example"
		var list strings.Builder
		for i := range count {
			fmt.Fprintf(&list, "%d.%s\n", i, site)
		}
		listed, other := s.link(fields{"url": "https://www.12345." + site + "/"}), s.link(fields{"url": "https://" + site + "/"})
		assert.Equal(s, count, s.blockAll(list.String()).Changed)
		s.awaitDestination(shortPath(listed), notFound)
		assert.Equal(s, other.URL, s.destination(shortPath(other)))
		page := decode[apitypes.BlockPage](s.get("/api/v1/blocks?limit=3&q=" + site).as(s.AdminKey).want(200))
		assert.Equal(s, []string{"0." + site, "1." + site, "10." + site}, page.Domains)
		assert.Equal(s, count, page.Total)

		assert.Equal(s, count, decode[apitypes.BlockChanges](s.post("/api/v1/blocks/remove").as(s.AdminKey).body(list.String()).want(200)).Changed)
		s.awaitDestination(shortPath(listed), listed.URL)
	})
}
