package blackbox

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/format/apitypes"
)

func editing(s *session) {
	s.test("a permanent link's next visit goes to its new target", func(s *session) {
		link, target := s.link(fields{"permanent": true}), freshURL()
		s.leadsTo(shortPath(link), link.URL)
		edited := s.edit(link, fields{"url": target}).want(200).item()
		assert.Equal(s, []any{target, 2, true, ""}, []any{edited.URL, edited.Revision, edited.Permanent, edited.Token})
		s.leadsTo(shortPath(link), target)
		s.edit(link, fields{"url": freshURL(), "base_revision": 1}).refused(409)
	})

	s.test("an option that is left out stays, and null clears one", func(s *session) {
		link := s.link(fields{"title": "title", "tags": []string{"a"}, "expires": "1h", "forward_query": true})
		edited := s.edit(link, fields{"tags": []string{"b"}}).want(200).item()
		want := link
		want.Token, want.Tags = "", []string{"b"}
		assert.Equal(s, want, edited)

		edited = s.edit(link, fields{"title": nil, "tags": nil, "expires": nil, "forward_query": nil}).want(200).item()
		want.Title, want.Tags, want.ExpiresAt, want.ForwardQuery = "", nil, nil, false
		assert.Equal(s, want, edited)
	})

	s.test("a refused edit changes nothing", func(s *session) {
		paste := s.paste(nil)
		before := s.inspect(paste.ID)
		for _, bad := range []fields{
			{"content": ""}, {"content": nil}, {"expires": "1M"}, {"expire": "1h"}, {"alias": fresh("a")},
			{"url": freshURL()}, {"max_views": 0}, {"content": "x", "base_revision": 0},
		} {
			s.edit(paste, with(bad, fields{"title": "changed"})).refused(400)
		}
		s.edit(paste, fields{"content": "x", "base_revision": 9}).want(400, 409)
		assert.Equal(s, before, s.inspect(paste.ID))
		s.edit(s.link(nil), fields{"url": nil}).refused(400, "url")
	})

	s.test("earlier revisions are kept, for those who can edit", func(s *session) {
		contents := []string{"key = hunter2\n", noise(100 * kib), "key = hidden\n"}
		paste := s.paste(fields{"content": contents[0]})
		for _, content := range contents[1:] {
			s.edit(paste, fields{"content_base64": []byte(content)}).want(200)
		}
		assert.Equal(s, 3, s.edit(paste, fields{"title": "no new content"}).want(200).item().Revision)

		history := collect(s, apiPath(paste)+"/revisions?limit=2", paste.Token, func(p apitypes.Revisions) ([]apitypes.Revision, *string) { return p.Revisions, p.Next })
		require.Len(s, history, 3)
		for i, revision := range history {
			content := contents[2-i]
			assert.Equal(s, []any{3 - i, hash(content), int64(len(content))}, []any{revision.Revision, revision.SHA256, revision.Size})
			s.get(revision.RawURL).as(paste.Token).send().holds(content)
		}
		s.get(paste.RawURL + "?revision=4").as(paste.Token).want(404)
		s.get(paste.RawURL + "?revision=x").as(paste.Token).want(400)

		s.get(history[2].RawURL).want(401)
		s.get(history[2].RawURL).as(s.newUser().Key).want(403)
		for _, path := range []string{pagePath(paste), apiPath(paste)} {
			s.get(path+"?revision=1").inBrowser().send().hides("hunter2", hash(contents[0]))
		}
	})

	s.test("edits to different lines merge", func(s *session) {
		editor := s.newUser()
		paste := s.paste(fields{"content": "one\ntwo\nthree\nfour\n", "editors": []string{editor.User}})
		s.edit(paste, fields{"content": "zero\nONE\ntwo\nthree\nfour\n", "base_revision": 1}).want(200)
		merged := s.edit(paste, fields{"content": "one\ntwo\nthree\nFOUR\n", "base_revision": 1}).as(editor.Key).want(200).item()
		assert.Equal(s, []any{3, "zero\nONE\ntwo\nthree\nFOUR\n"}, []any{merged.Revision, merged.Content})
		s.get(paste.RawURL).as(paste.Token).send().holds(merged.Content)
	})

	s.test("simultaneous edits to different lines are all kept", func(s *session) {
		const base = "a0\n-\na1\n-\na2\n-\na3\n-\na4\n"
		paste := s.paste(fields{"content": base})
		var editors []*call
		for i := range 5 {
			editors = append(editors, s.edit(paste, fields{"content": strings.Replace(base, fmt.Sprint("a", i), fmt.Sprint("b", i), 1), "base_revision": 1}))
		}
		assert.Equal(s, map[int]int{200: 5}, countStatuses(together(editors...)))
		s.get(paste.RawURL).as(paste.Token).send().holds(strings.ReplaceAll(base, "a", "b"))
	})

	s.test("overlapping edits get the current text, and lose nothing", func(s *session) {
		for _, texts := range [][3]string{
			{"a\nb\nc\n", "a\nfirst\nc\n", "a\nsecond\nc\n"},
			{"a\nb\nc\nd\n", "a\nreplaced\nd\n", "a\nb\ninserted\nc\nd\n"},
			{"a\nb\nc\n", "a\nc\n", "a\nchanged\nc\n"},
			{"a\n", "a\nfirst", "a\nsecond"},
		} {
			paste := s.paste(fields{"content": texts[0]})
			s.edit(paste, fields{"content": texts[1], "base_revision": 1}).want(200)
			problem := decode[apitypes.Problem](s.edit(paste, fields{"content": texts[2], "base_revision": 1, "title": "lost"}).want(409))
			assert.Equal(s, []any{2, texts[1]}, []any{problem.Revision, problem.Content})
			current := s.get(apiPath(paste)).as(paste.Token).want(200).item()
			assert.Equal(s, []string{texts[1], ""}, []string{current.Content, current.Title})
		}
	})

	s.test("a named editor cannot change who may see or edit", func(s *session) {
		editor := s.newUser()
		paste := s.paste(fields{"private": true, "editors": []string{editor.User}})
		for name, value := range (fields{"private": false, "readers": []string{"ann"}, "editors": []string{editor.User, "ann"}}) {
			s.edit(paste, fields{name: value}).as(editor.Key).refused(403)
		}
		s.edit(paste, fields{"editors": nil}).as(s.owner.Key).want(200)
		s.edit(paste, fields{"content": "x"}).as(editor.Key).refused(403)
	})
}
