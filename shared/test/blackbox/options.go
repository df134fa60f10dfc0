package blackbox

import (
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

// livesFor asserts how long after its creation an item expires.
func (s *session) livesFor(it apitypes.Item, life time.Duration) {
	s.Helper()
	require.NotNil(s, it.ExpiresAt, "it should expire after %s", life)
	assert.WithinDuration(s, it.CreatedAt.Add(life), *it.ExpiresAt, 20*time.Second)
}

func options(s *session) {
	s.test("links last for ever and pastes 30 days", func(s *session) {
		assert.Nil(s, s.link(nil).ExpiresAt)
		s.livesFor(s.paste(nil), 30*day)
		assert.Nil(s, s.paste(fields{"expires": "never"}).ExpiresAt)
	})

	s.test("expires takes spans, seconds and times", func(s *session) {
		for written, life := range map[any]time.Duration{
			"90s": 90 * time.Second, "10m": 10 * time.Minute, "1h": time.Hour, "7d": 7 * day,
			"2w": 14 * day, "6mo": 180 * day, "1y": 365 * day, 3600: time.Hour,
		} {
			s.livesFor(s.link(fields{"expires": written}), life)
		}
		exact := decode[fields](s.create(item.Paste, fields{"expires": "2130-01-01T09:00:00+09:00"}).want(201))
		assert.Equal(s, "2130-01-01T00:00:00Z", exact["expires_at"])
	})

	s.test("an unclear or past expiry is refused with its cause", func(s *session) {
		for written, cause := range map[any]string{
			"2001-01-01T00:00:00Z": "past", "0001-01-01T00:00:00Z": "past", "-1h": "past", -5: "past", "0s": "expires", 0: "expires",
			"2130-01-01T09:00:00": "zone", "2130-01-01": "zone", "3600": "unit", "3x": "unit", "1M": "month",
			"": "expires", "soon": "expires", "99999y": "expires", 1e300: "expires", true: "expires",
		} {
			for _, kind := range kinds {
				problem := decode[apitypes.Problem](s.create(kind, fields{"expires": written}).refused(400, cause))
				assert.Equal(s, "expires", problem.Field, written)
			}
		}
	})

	s.test("an expired item is gone from every route", func(s *session) {
		link, paste := s.link(fields{"expires": "1s"}), s.paste(fields{"expires": "1s"})
		s.get(link.ShortURL).send() // so that any cache holds them
		s.get(paste.RawURL).send()
		for _, it := range []apitypes.Item{link, paste} {
			s.outlive(it)
			assert.Equal(s, notFound, s.destination(shortPath(it)))
			for _, path := range []string{apiPath(it), pagePath(it), rawPath(it), "/api/v1/long/" + it.ID} {
				s.get(path).want(404)
			}
			s.edit(it, fields{"expires": "never"}).want(404)
			s.delete(apiPath(it)).as(it.Token).want(404)
		}
	})

	s.test("an item is unknown until it starts", func(s *session) {
		link := s.link(fields{"starts": "1h"})
		assert.Equal(s, notFound, s.destination(shortPath(link)))
		s.edit(link, fields{"starts": "1s"}).want(200)
		s.await("the link starts", func() bool { return s.destination(shortPath(link)) == link.URL })
		s.create(item.Link, fields{"starts": "2h", "expires": "1h"}).refused(400, "starts")
	})

	s.test("a field that would be ignored is refused, and nothing is stored", func(s *session) {
		for kind, strays := range map[item.Kind]fields{
			item.Link:  {"expire": "1h", "Expires": "1h", "content": "x", "encrypted": true, "base_revision": 1},
			item.Paste: {"expiry": "1h", "maxViews": 1, "url": freshURL(), "permanent": true, "size": 1},
		} {
			alias := fresh("stray")
			for name, value := range strays {
				s.create(kind, fields{"alias": alias, name: value}).refused(400, name)
			}
			s.create(kind, fields{"alias": alias}).want(201)
		}
		s.post("/url/shorten").json(fields{"url": freshURL(), "expire": "1h"}).refused(400, "expire")
	})

	s.test("a gate that would not hold is refused", func(s *session) {
		for _, views := range []any{0, -1, 1.5, "1"} {
			s.create(item.Paste, fields{"max_views": views}).refused(400, "max_views")
		}
		s.create(item.Paste, fields{"password": ""}).refused(400, "password")
		s.create(item.Paste, fields{"private": false, "readers": []string{s.owner.User}}).refused(400, "private")
		for name, value := range (fields{"private": true, "readers": []string{"ann"}, "editors": []string{"ann"}}) {
			s.create(item.Paste, fields{name: value}).as(anonymous).refused(401, "key")
		}
	})

	s.test("an item's JSON has its options, but never its password", func(s *session) {
		password := fresh("password")
		made := s.create(item.Paste, fields{
			"title": "=1+1 <b>", "tags": []string{"ci", "logs"}, "name": "a.txt", "language": "go",
			"max_views": 3, "password": password, "readers": []string{"ann"}, "editors": []string{"bob"},
		}).want(201)
		for _, a := range []*answer{made, s.get(apiPath(made.item())).as(s.owner.Key).want(200)} {
			it := a.item()
			assert.Equal(s,
				[]any{"=1+1 <b>", []string{"ci", "logs"}, "a.txt", "go", 3, true, []string{"ann"}, []string{"bob"}},
				[]any{it.Title, it.Tags, it.Name, it.Language, it.MaxViews, it.Private, it.Readers, it.Editors})
			assert.ElementsMatch(s, []item.Gate{"max_views", "password", "private"}, it.Gates)
			a.hides(password, "argon")
		}
	})
}
