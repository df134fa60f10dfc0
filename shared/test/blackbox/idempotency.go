package blackbox

import (
	"net/url"
	"slices"

	"github.com/stretchr/testify/assert"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

func (c *call) once(key string) *call { return c.header(apitypes.HeaderIdempotency, key) }

func idempotency(s *session) {
	for name, create := range map[string]func(*session) *call{
		"a link":           func(s *session) *call { return s.create(item.Link, fields{"expires": "1h"}) },
		"an alias":         func(s *session) *call { return s.create(item.Link, fields{"alias": fresh("a")}) },
		"a paste":          func(s *session) *call { return s.create(item.Paste, fields{"password": "sesame"}) },
		"a shortened URL":  func(s *session) *call { return s.post("/url/shorten").json(fields{"url": freshURL()}) },
		"a URL in a path":  func(s *session) *call { return s.post("/api/v1/shorten/" + url.PathEscape(freshURL())) },
		"a raw body":       func(s *session) *call { return s.post("/").body("text") },
		"a large raw body": func(s *session) *call { return s.put("/a.bin").body(noise(2 * mib)) },
		"a form":           func(s *session) *call { return s.post("/").multipart(part{"upload", "text", "a.txt"}) },
	} {
		s.test("a repeat gets the first answer: "+name, func(s *session) {
			s.owner = s.newUser()
			c := create(s).as(s.owner.Key).once(fresh("key"))
			first := c.want(201)
			for _, repeat := range []*answer{c.send(), c.send()} {
				assert.Equal(s, []any{201, first.text, first.Header.Get(apitypes.HeaderToken)}, []any{repeat.StatusCode, repeat.text, repeat.Header.Get(apitypes.HeaderToken)})
			}
			assert.Len(s, s.listed(s.owner, ""), 1)
		})
	}

	s.test("a repeated upload is the same upload, and can be finished", func(s *session) {
		c := s.post("/api/v1/uploads").json(fields{"size": 4}).once(fresh("key"))
		first, repeat := decode[apitypes.Upload](c.want(201)), decode[apitypes.Upload](c.want(201))
		assert.Equal(s, first.Item, repeat.Item)
		s.sendParts(repeat, "text", repeat.Parts...)
		s.get(s.finish(first).RawURL).send().holds("text")
	})

	s.test("a form is the same request under another boundary", func(s *session) {
		key := fresh("key")
		send := func() string { return s.post("/").multipart(part{"upload", "text", "a.txt"}).once(key).want(201).text }
		first := send()
		assert.Equal(s, first, send(), "curl draws a new boundary each time it is run")
	})

	s.test("simultaneous repeats make one item", func(s *session) {
		s.owner = s.newUser()
		answers := together(slices.Repeat([]*call{s.create(item.Paste, nil).once(fresh("key"))}, 8)...)
		for _, a := range answers {
			assert.Equal(s, []any{201, answers[0].text}, []any{a.StatusCode, a.text})
		}
		assert.Len(s, s.listed(s.owner, ""), 1)
	})

	s.test("a repeat does not bring back what was deleted", func(s *session) {
		c := s.create(item.Paste, nil).once(fresh("key"))
		paste := c.want(201).item()
		s.delete(apiPath(paste)).as(paste.Token).want(200)
		assert.Equal(s, paste, c.want(201).item())
		s.get(paste.RawURL).want(404)
	})

	s.test("the same key with another request is refused", func(s *session) {
		key := fresh("key")
		first := s.put("/a.txt?expires=1h").as(s.owner.Key).body("text").once(key).want(201).printed()
		for _, c := range []*call{
			s.put("/b.txt?expires=1h").body("text"),
			s.put("/a.txt?expires=2h").body("text"),
			s.put("/a.txt?expires=1h").body("other"),
			s.put("/a.txt?expires=1h").body("text").header(apitypes.HeaderPassword, "sesame"),
			s.create(item.Link, nil),
		} {
			c.as(s.owner.Key).once(key).refused(422).hides(first.ID, first.Token)
		}
	})

	s.test("a key belongs to its caller, and a refusal does not use it up", func(s *session) {
		key := fresh("key")
		s.create(item.Link, fields{"expires": "1M"}).once(key).want(400)
		c := s.create(item.Link, nil).once(key)
		mine := c.want(201).item()
		for _, other := range []string{s.newUser().Key, anonymous} {
			c.as(other).want(201).hides(mine.ID, mine.Token)
		}
	})
}
