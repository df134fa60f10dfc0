package blackbox

import (
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

const base58 = "[1-9A-HJ-NP-Za-km-z]"

func links(s *suite) {
	s.runParallel("a link is made, followed, read and deleted with no key", func(s *suite) {
		target := uniqueURL()
		link := s.create(item.Link, fields{"url": target}).as(anonymous).want(201).item()
		assert.Equal(s, apitypes.Item{
			LockedItem: apitypes.LockedItem{ID: link.ID, Kind: item.Link}, ShortURL: s.BaseURL + "/" + link.ID,
			CreatedAt: link.CreatedAt, Revision: 1, Token: link.Token, Ref: link.Ref, URL: target,
		}, link)
		assert.WithinDuration(s, time.Now(), link.CreatedAt, timeout)

		assert.Equal(s, target, s.get(link.ShortURL).want(302).location())
		assert.Equal(s, target, s.get("/api/v1/long/"+link.ID).want(301).location())
		for _, credential := range []string{anonymous, link.Token, s.AdminKey} {
			read := s.get(apiPath(link)).as(credential).want(200).item()
			assert.Equal(s, target, read.URL)
			assert.Empty(s, read.Token)
		}

		assert.Equal(s, apitypes.Deleted{ID: link.ID, Deleted: true}, decode[apitypes.Deleted](s.delete(apiPath(link)).as(link.Token).want(200)))
		s.delete(apiPath(link)).as(link.Token).want(404)
		s.awaitDestination(shortPath(link), notFound)
		s.awaitVisible("the link cannot be expanded", func() bool { return s.get("/api/v1/long/"+link.ID).send().StatusCode == http.StatusNotFound })
	})

	s.runParallel("generated ids have their form, and are neither repeated nor in sequence", func(s *suite) {
		var ids []string
		for range 20 {
			id := s.link(nil).ID
			assert.Regexp(s, "^[1-9]"+base58+"{7}$", id)
			assert.Regexp(s, "[a-z].*[A-Z]|[A-Z].*[a-z]", id)
			assert.NotContains(s, ids, id)
			ids = append(ids, id)
		}
		assert.False(s, slices.IsSorted(ids), ids)
	})

	s.runParallel("a plus shows where a link goes", func(s *suite) {
		link := s.link(nil)
		assert.Equal(s, pagePath(link), s.destination(shortPath(link)+"+"))
		assert.Contains(s, s.get(pagePath(link)).inBrowser().want(200).text, link.URL)
	})

	s.runParallel("an unknown name leads to the not-found page", func(s *suite) {
		for _, path := range []string{"/" + unique("none"), "/" + unique("none") + "/deeper", "/%FF", "/%00"} {
			assert.Equal(s, notFound, s.get(path).want(302).location(), path)
		}
	})

	s.runParallel("a permanent link returns 301", func(s *suite) {
		link := s.link(fields{"permanent": true})
		assert.True(s, link.Permanent)
		assert.Equal(s, link.URL, s.get(link.ShortURL).want(301).location())
	})

	s.runParallel("the visitor's query is appended only when asked for", func(s *suite) {
		const query = "a.b=1&a.b=2&x&y=%2B+z"
		for target, want := range map[string]string{
			"https://example.com/a":         "https://example.com/a?" + query,
			"https://example.com/a?":        "https://example.com/a?" + query,
			"https://example.com/a?k=v#top": "https://example.com/a?k=v&" + query + "#top",
			"https://example.com/#/a?b":     "https://example.com/?" + query + "#/a?b",
		} {
			link := s.link(fields{"url": target, "forward_query": true})
			assert.Equal(s, want, s.destination(shortPath(link)+"?"+query))
			assert.Equal(s, target, s.destination(shortPath(link)))
		}
		plain := s.link(nil)
		assert.Equal(s, plain.URL, s.destination(shortPath(plain)+"?fbclid=abc"))
	})

	s.runParallel("an expired link goes to its fallback, and stays until deleted", func(s *suite) {
		fallback := uniqueURL()
		lasting := s.link(fields{"expires": "1h", "fallback_url": fallback})
		assert.Equal(s, lasting.URL, s.destination(shortPath(lasting)))

		link := s.link(fields{"expires": "1s", "fallback_url": fallback, "permanent": true})
		s.await("the fallback is used", func() bool { return s.destination(shortPath(link)) == fallback })
		s.get(apiPath(link)).send().assertHides(link.URL)
		s.edit(link, fields{"expires": "never"}).want(200)
		s.awaitDestination(shortPath(link), link.URL)
	})

	s.runParallel("a link is not a paste", func(s *suite) {
		link, paste := s.link(nil), s.paste(nil)
		for path, token := range map[string]string{"/api/v1/paste/" + link.ID: link.Token, "/api/v1/urls/" + paste.ID: paste.Token} {
			s.get(path).as(token).want(404)
			s.request("PATCH", path).as(token).json(fields{"title": "x"}).want(404)
			s.delete(path).as(token).want(404)
		}
		s.get("/api/v1/long/" + paste.ID).want(404)
	})

	reuse(s)
}

func reuse(s *suite) {
	s.runParallel("reuse returns only the owner's own unedited link that reuse made", func(s *suite) {
		ordinary := s.link(nil)
		again := s.create(item.Link, fields{"url": ordinary.URL, "reuse": true})
		first := again.want(201).item()
		assert.NotEqual(s, ordinary.ID, first.ID)
		assert.Equal(s, first.ID, again.want(200).item().ID)
		assert.NotEqual(s, first.ID, s.link(fields{"url": ordinary.URL}).ID)
		s.create(item.Link, fields{"url": ordinary.URL, "reuse": true}).as(s.newUser().Key).want(201)

		s.edit(first, fields{"title": "edited"}).as(s.owner.Key).want(200)
		second := again.want(201).item()
		s.delete(apiPath(second)).as(s.owner.Key).want(200)
		assert.NotContains(s, []string{first.ID, second.ID}, again.want(201).item().ID)
	})

	s.runParallel("reuse takes no other option", func(s *suite) {
		for name, value := range (fields{"alias": unique("a"), "expires": "1h", "max_views": 1, "password": "p", "title": "t", "permanent": true}) {
			s.create(item.Link, fields{"reuse": true, name: value}).wantError(400, "reuse")
		}
	})

	s.runParallel("racing reuses make one link", func(s *suite) {
		racers := sendConcurrently(slices.Repeat([]*request{s.create(item.Link, fields{"reuse": true})}, 8)...)
		assert.Equal(s, map[int]int{201: 1, 200: 7}, countStatuses(racers))
		for _, a := range racers {
			assert.Equal(s, racers[0].item().ID, a.item().ID)
		}
	})

	s.runParallel("anonymous callers share the links of the shorten routes, and get no token", func(s *suite) {
		target := uniqueURL() + "/a%20b//c?q=x+y&z=%2B#top"
		link := s.post("/url/shorten").json(fields{"url": target}).want(201).item()
		assert.Equal(s, target, s.destination(shortPath(link)))
		assert.Empty(s, link.Token)
		for _, c := range []*request{
			s.post("/url/shorten/").json(fields{"url": target}),
			s.post("/api/v1/shorten/" + url.PathEscape(target)),
			s.post("/api/v1/shorten/" + url.QueryEscape(target)),
			s.post("/api/v1/urls").json(fields{"url": target, "reuse": true}),
		} {
			assert.Equal(s, link, c.want(200).item())
		}
		assert.NotEqual(s, link.ID, s.post("/url/shorten").as(s.owner.Key).json(fields{"url": target}).want(201).item().ID)
	})
}

func countStatuses(responses []*response) map[int]int {
	counts := map[int]int{}
	for _, a := range responses {
		counts[a.StatusCode]++
	}
	return counts
}
