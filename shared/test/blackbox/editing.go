package blackbox

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/format/apitypes"
)

func editing(s *suite) {
	s.runParallel("a permanent link's next visit goes to its new target", func(s *suite) {
		link, target := s.link(fields{"permanent": true}), uniqueURL()
		s.awaitDestination(shortPath(link), link.URL)
		edited := s.edit(link, fields{"url": target}).want(200).item()
		assert.Equal(s, []any{target, 2, true, ""}, []any{edited.URL, edited.Revision, edited.Permanent, edited.Token})
		s.awaitDestination(shortPath(link), target)
		s.edit(link, fields{"url": uniqueURL(), "base_revision": 1}).wantError(409)
	})

	s.runParallel("an option that is left out stays, and null clears one", func(s *suite) {
		link := s.link(fields{"title": "title", "tags": []string{"a"}, "expires": "1h", "forward_query": true})
		edited := s.edit(link, fields{"tags": []string{"b"}}).want(200).item()
		want := link
		want.Token, want.Tags = "", []string{"b"}
		assert.Equal(s, want, edited)

		edited = s.edit(link, fields{"title": nil, "tags": nil, "expires": nil, "forward_query": nil}).want(200).item()
		want.Title, want.Tags, want.ExpiresAt, want.ForwardQuery = "", nil, nil, false
		assert.Equal(s, want, edited)
	})

	s.runParallel("a rejected edit changes nothing", func(s *suite) {
		paste := s.paste(nil)
		before := s.inspect(paste.ID)
		for _, bad := range []fields{
			{"content": ""}, {"content": nil}, {"expires": "1M"}, {"expire": "1h"}, {"alias": unique("a")},
			{"url": uniqueURL()}, {"max_views": 0}, {"content": "x", "base_revision": 0},
		} {
			s.edit(paste, with(bad, fields{"title": "changed"})).wantError(400)
		}
		s.edit(paste, fields{"content": "x", "base_revision": 9}).want(400, 409)
		assert.Equal(s, before, s.inspect(paste.ID))
		s.edit(s.link(nil), fields{"url": nil}).wantError(400, "url")
	})

	s.runParallel("earlier revisions are kept, for those who can edit", func(s *suite) {
		contents := []string{"key = hunter2\n", randomBytes(100 * kib), "key = hidden\n"}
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
			s.get(revision.RawURL).as(paste.Token).send().wantContent(content)
		}
		s.get(paste.RawURL + "?revision=4").as(paste.Token).want(404)
		s.get(paste.RawURL + "?revision=x").as(paste.Token).want(400)

		s.get(history[2].RawURL).want(401)
		s.get(history[2].RawURL).as(s.newUser().Key).want(403)
		for _, path := range []string{pagePath(paste), apiPath(paste)} {
			s.get(path+"?revision=1").inBrowser().send().assertHides("hunter2", hash(contents[0]))
		}
	})

	s.runParallel("edits to different lines merge", func(s *suite) {
		editor := s.newUser()
		paste := s.paste(fields{"content": "one\ntwo\nthree\nfour\n", "editors": []string{editor.User}})
		s.edit(paste, fields{"content": "zero\nONE\ntwo\nthree\nfour\n", "base_revision": 1}).want(200)
		merged := s.edit(paste, fields{"content": "one\ntwo\nthree\nFOUR\n", "base_revision": 1}).as(editor.Key).want(200).item()
		assert.Equal(s, []any{3, "zero\nONE\ntwo\nthree\nFOUR\n"}, []any{merged.Revision, merged.Content})
		s.get(paste.RawURL).as(paste.Token).send().wantContent(merged.Content)
	})

	s.runParallel("simultaneous edits to different lines are all kept", func(s *suite) {
		const base = "a0\n-\na1\n-\na2\n-\na3\n-\na4\n"
		paste := s.paste(fields{"content": base})
		var editors []*request
		for i := range 5 {
			editors = append(editors, s.edit(paste, fields{"content": strings.Replace(base, fmt.Sprint("a", i), fmt.Sprint("b", i), 1), "base_revision": 1}))
		}
		assert.Equal(s, map[int]int{200: 5}, countStatuses(sendConcurrently(editors...)))
		s.get(paste.RawURL).as(paste.Token).send().wantContent(strings.ReplaceAll(base, "a", "b"))
	})

	s.runParallel("overlapping edits get the current text, and lose nothing", func(s *suite) {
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

	s.runParallel("a named editor cannot change who may see or edit", func(s *suite) {
		editor := s.newUser()
		paste := s.paste(fields{"private": true, "editors": []string{editor.User}})
		for name, value := range (fields{"private": false, "readers": []string{"ann"}, "editors": []string{editor.User, "ann"}}) {
			s.edit(paste, fields{name: value}).as(editor.Key).wantError(403)
		}
		s.edit(paste, fields{"editors": nil}).as(s.owner.Key).want(200)
		s.edit(paste, fields{"content": "x"}).as(editor.Key).wantError(403)
	})
}
