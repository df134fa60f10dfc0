package blackbox

import (
	"net/url"
	"slices"

	"github.com/stretchr/testify/assert"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

func (c *request) idempotencyKey(key string) *request {
	return c.header(apitypes.HeaderIdempotency, key)
}

func idempotency(s *suite) {
	for name, create := range map[string]func(*suite) *request{
		"a link":           func(s *suite) *request { return s.create(item.Link, fields{"expires": "1h"}) },
		"an alias":         func(s *suite) *request { return s.create(item.Link, fields{"alias": unique("a")}) },
		"a paste":          func(s *suite) *request { return s.create(item.Paste, fields{"password": "sesame"}) },
		"a shortened URL":  func(s *suite) *request { return s.post("/url/shorten").json(fields{"url": uniqueURL()}) },
		"a URL in a path":  func(s *suite) *request { return s.post("/api/v1/shorten/" + url.PathEscape(uniqueURL())) },
		"a raw body":       func(s *suite) *request { return s.post("/").body("text") },
		"a large raw body": func(s *suite) *request { return s.put("/a.bin").body(randomBytes(2 * mib)) },
		"a form":           func(s *suite) *request { return s.post("/").multipart(part{"upload", "text", "a.txt"}) },
	} {
		s.runParallel("a repeat gets the first response: "+name, func(s *suite) {
			s.owner = s.newUser()
			c := create(s).as(s.owner.Key).idempotencyKey(unique("key"))
			first := c.want(201)
			for _, repeat := range []*response{c.send(), c.send()} {
				assert.Equal(s, []any{201, first.text, first.Header.Get(apitypes.HeaderToken)}, []any{repeat.StatusCode, repeat.text, repeat.Header.Get(apitypes.HeaderToken)})
			}
			assert.Len(s, s.listIDs(s.owner, ""), 1)
		})
	}

	s.runParallel("a repeated upload is the same upload, and can be finished", func(s *suite) {
		c := s.post("/api/v1/uploads").json(fields{"size": 4}).idempotencyKey(unique("key"))
		first, repeat := decode[apitypes.Upload](c.want(201)), decode[apitypes.Upload](c.want(201))
		assert.Equal(s, first.Item, repeat.Item)
		s.sendParts(repeat, "text", repeat.Parts...)
		s.get(s.finish(first).RawURL).send().wantContent("text")
	})

	s.runParallel("a form is the same request under another boundary", func(s *suite) {
		key := unique("key")
		send := func() string {
			return s.post("/").multipart(part{"upload", "text", "a.txt"}).idempotencyKey(key).want(201).text
		}
		first := send()
		assert.Equal(s, first, send(), "curl draws a new boundary each time it is run")
	})

	s.runParallel("simultaneous repeats make one item", func(s *suite) {
		s.owner = s.newUser()
		responses := sendConcurrently(slices.Repeat([]*request{s.create(item.Paste, nil).idempotencyKey(unique("key"))}, 8)...)
		for _, a := range responses {
			assert.Equal(s, []any{201, responses[0].text}, []any{a.StatusCode, a.text})
		}
		assert.Len(s, s.listIDs(s.owner, ""), 1)
	})

	s.runParallel("a repeat does not bring back what was deleted", func(s *suite) {
		c := s.create(item.Paste, nil).idempotencyKey(unique("key"))
		paste := c.want(201).item()
		s.delete(apiPath(paste)).as(paste.Token).want(200)
		assert.Equal(s, paste, c.want(201).item())
		s.get(paste.RawURL).want(404)
	})

	s.runParallel("the same key with another request is rejected", func(s *suite) {
		key := unique("key")
		first := s.put("/a.txt?expires=1h").as(s.owner.Key).body("text").idempotencyKey(key).want(201).itemFromURL()
		for _, c := range []*request{
			s.put("/b.txt?expires=1h").body("text"),
			s.put("/a.txt?expires=2h").body("text"),
			s.put("/a.txt?expires=1h").body("other"),
			s.put("/a.txt?expires=1h").body("text").header(apitypes.HeaderPassword, "sesame"),
			s.create(item.Link, nil),
		} {
			c.as(s.owner.Key).idempotencyKey(key).wantError(422).assertHides(first.ID, first.Token)
		}
	})

	s.runParallel("a key belongs to its caller, and an error does not use it up", func(s *suite) {
		key := unique("key")
		s.create(item.Link, fields{"expires": "1M"}).idempotencyKey(key).want(400)
		c := s.create(item.Link, nil).idempotencyKey(key)
		mine := c.want(201).item()
		for _, other := range []string{s.newUser().Key, anonymous} {
			c.as(other).want(201).assertHides(mine.ID, mine.Token)
		}
	})
}
