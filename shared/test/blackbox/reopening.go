package blackbox

import (
	"github.com/stretchr/testify/assert"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

func (s *session) openWith(it apitypes.Item, nonce string) *call {
	return s.post(pagePath(it)).header(apitypes.HeaderIdempotency, nonce)
}

func freshNonce() string { return fresh("a-readers") }

func reopening(s *session) {
	s.test("a last view can be had again by its reader alone", func(s *session) {
		for _, secret := range []string{fresh("secret"), noise(mib + 1)} {
			paste, nonce := s.upload(secret, fields{"max_views": 1}), freshNonce()
			s.openWith(paste, nonce).send().holds(secret)
			s.openWith(paste, nonce).send().holds(secret)
			s.post(pagePath(paste)).form(fields{"nonce": nonce}).send().holds(secret)

			s.openWith(paste, freshNonce()).want(404)
			for _, credential := range []string{anonymous, paste.Token, s.AdminKey} {
				s.post(pagePath(paste)).as(credential).want(404)
				s.get(rawPath(paste)).as(credential).header(apitypes.HeaderIdempotency, nonce).want(404)
				s.get(apiPath(paste)).as(credential).want(404)
				s.call("PATCH", apiPath(paste)).as(credential).json(fields{"max_views": 5}).want(404)
			}
			s.delete(apiPath(paste)).want(404)
		}
	})

	s.test("a link's last view leads to its target again, and never to its fallback", func(s *session) {
		link, nonce := s.link(fields{"max_views": 1, "expires": "1h", "fallback_url": freshURL()}), freshNonce()
		for range 2 {
			assert.Equal(s, link.URL, s.openWith(link, nonce).want(303).location())
		}
		assert.Equal(s, notFound, s.destination(shortPath(link)))
	})

	s.test("requests that race with one nonce all get the one view", func(s *session) {
		paste := s.paste(fields{"content": "secret", "max_views": 3})
		open := s.openWith(paste, freshNonce())
		for _, a := range together(open, open, open, open, open) {
			a.holds("secret")
		}
		assert.Equal(s, 2, s.inspect(paste.ID).ViewsLeft)
	})

	s.test("a view can be had again after another reader has spent the last", func(s *session) {
		paste, nonce := s.paste(fields{"content": "secret", "max_views": 2}), freshNonce()
		s.openWith(paste, nonce).send().holds("secret")
		s.post(pagePath(paste)).send().holds("secret")
		s.openWith(paste, nonce).send().holds("secret")
	})

	s.test("the other gates apply again", func(s *session) {
		friend, nonce := s.newUser(), freshNonce()
		paste := s.paste(fields{"content": "secret", "max_views": 1, "password": "sesame", "readers": []string{friend.User}})
		open := func() *call { return s.openWith(paste, nonce).as(friend.Key).header(apitypes.HeaderPassword, "sesame") }
		open().send().holds("secret")
		open().header(apitypes.HeaderPassword, "wrong").want(403)
		open().as(anonymous).want(401)
		open().send().holds("secret")
	})

	s.test("a deletion ends it", func(s *session) {
		paste, nonce := s.paste(fields{"max_views": 1}), freshNonce()
		s.openWith(paste, nonce).want(200)
		s.delete(apiPath(paste)).as(paste.Token).want(200)
		s.openWith(paste, nonce).want(404)
	})

	s.test("the name is free at once, and its next holder owes the reader nothing", func(s *session) {
		options, nonce := fields{"alias": fresh("drop"), "max_views": 1}, freshNonce()
		s.openWith(s.paste(options), nonce).want(200)
		next := s.create(item.Paste, with(options, fields{"max_views": 2})).want(201).item()
		s.openWith(next, nonce).want(200)
		assert.Equal(s, 1, s.inspect(next.ID).ViewsLeft)
	})

	s.test("a nonce that could be guessed is refused, and spends nothing", func(s *session) {
		paste := s.paste(fields{"max_views": 1})
		s.openWith(paste, "123456789012345678901").refused(400, "22 characters")
		assert.Equal(s, 1, s.inspect(paste.ID).ViewsLeft)
	})
}
