package blackbox

import (
	"github.com/stretchr/testify/assert"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

func (s *session) revoke(key apitypes.Key) {
	s.Helper()
	s.delete("/api/v1/keys/" + key.ID).as(s.AdminKey).want(200)
}

func rights(s *session) {
	s.test("an item's token ends with the key that made the item", func(s *session) {
		first := s.newUser()
		second := s.newKey(first.User, "standard")
		link := s.create(item.Link, nil).as(first.Key).want(201).item()
		paste := s.create(item.Paste, fields{"private": true}).as(first.Key).want(201).item()
		other := s.create(item.Link, nil).as(second.Key).want(201).item()
		s.get(rawPath(paste)).as(paste.Token).want(200)

		s.revoke(first)
		s.edit(link, fields{"url": freshURL()}).want(401)
		s.get(rawPath(paste)).as(paste.Token).want(401)
		s.delete(apiPath(paste)).as(paste.Token).want(401)
		assert.Equal(s, link.URL, s.destination(shortPath(link)))

		s.edit(link, fields{"title": "still hers"}).as(second.Key).want(200)
		s.edit(other, fields{"title": "made by the other key"}).want(200)
	})

	s.test("life and gates are the owner's", func(s *session) {
		helper := s.newUser()
		shared := fields{"editors": []string{helper.User}, "password": "sesame", "max_views": 5, "expires": "1d"}
		link, paste := s.link(shared), s.paste(shared)
		for _, change := range []fields{
			{"expires": "1s"}, {"expires": nil}, {"starts": "1h"}, {"paused": true},
			{"password": nil}, {"password": "mine"}, {"max_views": 1}, {"max_views": nil},
		} {
			s.edit(link, change).as(helper.Key).refused(403, "owner")
			s.edit(paste, with(change, fields{"content": "new"})).as(helper.Key).refused(403, "owner")
		}
		s.edit(link, fields{"fallback_url": freshURL()}).as(helper.Key).refused(403, "owner")
		assert.Equal(s, 1, s.inspect(paste.ID).Revision)

		s.edit(paste, fields{"content": "new", "expires": paste.ExpiresAt, "max_views": 5, "paused": false}).as(helper.Key).want(200)
	})

	s.test("a paused item is unknown to visitors until it is resumed", func(s *session) {
		link := s.link(nil)
		assert.True(s, s.edit(link, fields{"paused": true}).want(200).item().Paused)
		s.leadsTo(shortPath(link), notFound)
		s.get(apiPath(link)).want(404)
		s.post("/api/v1/reports").json(fields{"id": link.ID, "reason": "spam"}).want(404)
		assert.False(s, s.edit(link, fields{"paused": nil}).want(200).item().Paused)
		s.leadsTo(shortPath(link), link.URL)
	})

	s.test("only an admin can use a name that was taken down", func(s *session) {
		for _, maker := range []string{anonymous, s.owner.Key} {
			named := fields{"alias": fresh("promo")}
			s.delete(apiPath(s.create(item.Link, named).as(maker).want(201).item())).as(s.AdminKey).want(200)
			s.create(item.Link, named).as(anonymous).want(409)
			s.create(item.Paste, named).as(s.owner.Key).want(409)
			s.create(item.Link, named).as(s.AdminKey).want(201)
		}
	})

	s.test("a refusal has words for people beside those for programs", func(s *session) {
		private := s.paste(fields{"private": true})
		for _, c := range []*call{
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
