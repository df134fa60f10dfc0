package blackbox

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
	"snip/shared/http/route"
)

func aliases(s *session) {
	s.test("an alias is shown as typed, and found in any case and before punctuation", func(s *session) {
		alias := fresh("Menu")
		link := s.link(fields{"alias": alias})
		assert.Equal(s, alias, link.ID)
		assert.Equal(s, s.BaseURL+"/"+alias, link.ShortURL)
		lower := strings.ToLower(alias)
		for _, name := range []string{alias, lower, strings.ToUpper(alias), lower + "/", lower + ".", lower + ",", lower + ")", lower + ")."} {
			assert.Equal(s, link.URL, s.destination("/"+name), name)
		}
		assert.Equal(s, alias, s.get("/api/v1/urls/"+lower).want(200).item().ID)
		assert.Equal(s, notFound, s.destination("/"+lower+".txt"), "only a paste is found without its extension")
	})

	s.test("a generated id is matched exactly", func(s *session) {
		link := s.link(nil)
		assert.Equal(s, link.URL, s.destination(shortPath(link)+"."))
		assert.Equal(s, notFound, s.destination(strings.ToLower(shortPath(link))))
	})

	s.test("an alias in any script resolves however it is encoded", func(s *session) {
		for typed, visited := range map[string]string{
			"메뉴": "\u1106\u1166\u1102\u1172", "मेनू": "मेनू", "café": "CAFE\u0301", "the\u0301": "thé", "🍕": "🍕", "Straße": "STRASSE",
			"\u2764\ufe0f": "\u2764", "\u2600": "\u2600\ufe0f", "👩\u200d💻": "👩\u200d💻", "🇰🇷": "🇰🇷", "می\u200cروم": "می\u200cروم", "a_1": "A_1",
		} {
			prefix := fresh("a") + "-"
			link := s.link(fields{"alias": prefix + typed})
			escaped := url.PathEscape(prefix + visited)
			for _, address := range []string{link.ShortURL, "/" + escaped, "/" + strings.ToLower(escaped), "/%61" + escaped[1:]} {
				assert.Equal(s, link.URL, s.destination(address), "%s as %s", typed, address)
			}
			s.create(item.Paste, fields{"alias": prefix + visited}).want(409)
		}
	})

	s.test("an alias has at most 64 characters, however many bytes they take", func(s *session) {
		alias := fresh("a")
		alias += strings.Repeat("뉴", 64-len(alias))
		s.create(item.Link, fields{"alias": alias + "a"}).refused(400, "alias", "64")
		link := s.link(fields{"alias": alias})
		assert.Equal(s, link.URL, s.destination(link.ShortURL))
	})

	s.test("a name that could not be visited, or could be issued, is refused", func(s *session) {
		refused := []string{".", "..", "a?b", "a/b", "a#b", "a b", "a+", "a.txt", "%41", "a\x00", "a\u202eb", "\ufe0f", "\u200d",
			"API", "P", "ping", "sping", "1aB3xYz9", "1abcdefghijkmnopqrst"}
		for _, r := range route.All() {
			if first := strings.Split(r.Path, "/")[1]; !strings.HasPrefix(first, "{") && !slices.Contains(refused, first) {
				refused = append(refused, first)
			}
		}
		for _, alias := range refused {
			s.create(item.Link, fields{"alias": alias}).refused(400, "alias")
		}
	})

	s.test("a taken alias is a conflict, and its holder is untouched", func(s *session) {
		link := s.link(fields{"alias": fresh("Taken")})
		for _, kind := range kinds {
			for _, credential := range []string{s.owner.Key, anonymous, s.AdminKey} {
				s.create(kind, fields{"alias": strings.ToUpper(link.ID)}).as(credential).refused(409).hides(link.URL)
			}
		}
		assert.Equal(s, link.URL, s.destination(shortPath(link)))
		s.delete(apiPath(link)).as(link.Token).want(200)
	})

	s.test("one of those who race for an alias gets it", func(s *session) {
		alias := fresh("race")
		var racers []*call
		for range 10 {
			racers = append(racers, s.create(item.Link, fields{"alias": alias}))
		}
		answers := together(racers...)
		assert.Equal(s, map[int]int{201: 1, 409: 9}, countStatuses(answers))
		for _, a := range answers {
			if a.StatusCode == http.StatusCreated {
				assert.Equal(s, a.item().URL, s.destination("/"+alias))
			}
		}
	})

	s.test("a user's name stays theirs after it ends", func(s *session) {
		stranger := s.newUser()
		expired, deleted := s.link(fields{"alias": fresh("mine"), "expires": "1s"}), s.paste(fields{"alias": fresh("mine")})
		s.delete(apiPath(deleted)).as(deleted.Token).want(200)
		s.outlive(expired)
		for heir, ended := range map[string]apitypes.Item{s.newKey(s.owner.User, "standard").Key: expired, s.AdminKey: deleted} {
			again := s.create(item.Link, fields{"alias": ended.ID})
			again.as(stranger.Key).want(409)
			again.as(anonymous).want(409)
			s.leadsTo(shortPath(ended), again.as(heir).want(201).item().URL)
		}
	})

	s.test("an anonymous name is free again, and passes nothing on", func(s *session) {
		first := s.create(item.Paste, fields{"alias": fresh("free"), "content": "first", "title": "old"}).as(anonymous).want(201).item()
		s.edit(first, fields{"content": "second"}).want(200)
		s.get(first.RawURL).send().holds("second")
		s.delete(apiPath(first)).as(first.Token).want(200)

		heir := s.paste(fields{"alias": first.ID, "content": "heir"})
		assert.Equal(s, 1, heir.Revision)
		assert.Empty(s, heir.Title)
		s.shows("the new content", func() bool { return s.get(heir.RawURL).send().text == "heir" })
		s.get(heir.RawURL + "?revision=1").as(heir.Token).send().holds("heir")
		s.get(heir.RawURL + "?revision=2").as(heir.Token).want(404)
		assert.Len(s, decode[apitypes.Revisions](s.get(apiPath(heir)+"/revisions").as(heir.Token).want(200)).Revisions, 1)
		s.delete(apiPath(heir)).as(first.Token).want(401)
	})
}
