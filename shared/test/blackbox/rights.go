package blackbox

import (
	"github.com/stretchr/testify/assert"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

func (s *suite) revoke(key apitypes.Key) {
	s.Helper()
	s.delete("/api/v1/keys/" + key.ID).as(s.AdminKey).want(200)
}

func rights(s *suite) {
	s.runParallel("an item's token ends with the key that made the item", func(s *suite) {
		first := s.newUser()
		second := s.newKey(first.User, "standard")
		link := s.create(item.Link, nil).as(first.Key).want(201).item()
		paste := s.create(item.Paste, fields{"private": true}).as(first.Key).want(201).item()
		other := s.create(item.Link, nil).as(second.Key).want(201).item()
		s.get(rawPath(paste)).as(paste.Token).want(200)

		s.revoke(first)
		s.edit(link, fields{"url": uniqueURL()}).want(401)
		s.get(rawPath(paste)).as(paste.Token).want(401)
		s.delete(apiPath(paste)).as(paste.Token).want(401)
		assert.Equal(s, link.URL, s.destination(shortPath(link)))

		s.edit(link, fields{"title": "still hers"}).as(second.Key).want(200)
		s.edit(other, fields{"title": "made by the other key"}).want(200)
	})

	s.runParallel("lifetime and gates are the owner's", func(s *suite) {
		helper := s.newUser()
		shared := fields{"editors": []string{helper.User}, "password": "sesame", "max_views": 5, "expires": "1d"}
		link, paste := s.link(shared), s.paste(shared)
		for _, change := range []fields{
			{"expires": "1s"}, {"expires": nil}, {"starts": "1h"}, {"paused": true},
			{"password": nil}, {"password": "mine"}, {"max_views": 1}, {"max_views": nil},
		} {
			s.edit(link, change).as(helper.Key).wantError(403, "owner")
			s.edit(paste, with(change, fields{"content": "new"})).as(helper.Key).wantError(403, "owner")
		}
		s.edit(link, fields{"fallback_url": uniqueURL()}).as(helper.Key).wantError(403, "owner")
		assert.Equal(s, 1, s.inspect(paste.ID).Revision)

		s.edit(paste, fields{"content": "new", "expires": paste.ExpiresAt, "max_views": 5, "paused": false}).as(helper.Key).want(200)
	})

	s.runParallel("a paused item is unknown to visitors until it is resumed", func(s *suite) {
		link := s.link(nil)
		assert.True(s, s.edit(link, fields{"paused": true}).want(200).item().Paused)
		s.awaitDestination(shortPath(link), notFound)
		s.get(apiPath(link)).want(404)
		s.post("/api/v1/reports").json(fields{"id": link.ID, "reason": "spam"}).want(404)
		assert.False(s, s.edit(link, fields{"paused": nil}).want(200).item().Paused)
		s.awaitDestination(shortPath(link), link.URL)
	})

	s.runParallel("only an admin can use a name that was taken down", func(s *suite) {
		for _, maker := range []string{anonymous, s.owner.Key} {
			named := fields{"alias": unique("promo")}
			s.delete(apiPath(s.create(item.Link, named).as(maker).want(201).item())).as(s.AdminKey).want(200)
			s.create(item.Link, named).as(anonymous).want(409)
			s.create(item.Paste, named).as(s.owner.Key).want(409)
			s.create(item.Link, named).as(s.AdminKey).want(201)
		}
	})

	s.runParallel("an error has words for people beside those for programs", func(s *suite) {
		private := s.paste(fields{"private": true})
		for _, c := range []*request{
			s.create(item.Paste, fields{"private": true}).as(anonymous),
			s.get(rawPath(private)),
			s.get(rawPath(private)).as(s.newUser().Key),
			s.post(pagePath(s.paste(fields{"password": "sesame"}))),
			s.get("/api/v1/items"),
		} {
			problem := decode[apitypes.Problem](c.want(401, 403))
			assert.Regexp(s, `^[A-Z].+\.$`, problem.Message)
			assert.NotRegexp(s, `Authorization|Bearer|X-|header|POST`, problem.Message)
			assert.Greater(s, len(problem.Detail), len(problem.Message))
		}
	})
}
