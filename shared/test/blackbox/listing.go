package blackbox

import (
	"net/url"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

// collect returns the entries of every page of a list. The path must have a query.
func collect[Page, Entry any](s *suite, path, credential string, split func(Page) ([]Entry, *string)) (all []Entry) {
	s.Helper()
	for cursor := ""; ; {
		entries, next := split(decode[Page](s.get(path + cursor).as(credential).want(200)))
		all = append(all, entries...)
		if next == nil {
			return all
		}
		cursor = "&cursor=" + url.QueryEscape(*next)
	}
}

// listIDs returns the ids in a user's list.
func (s *suite) listIDs(user apitypes.Key, query string) (ids []string) {
	s.Helper()
	for _, it := range collect(s, "/api/v1/items?"+query, user.Key, func(p apitypes.Items) ([]apitypes.Item, *string) { return p.Items, p.Next }) {
		ids = append(ids, it.ID)
	}
	return ids
}

func listing(s *suite) {
	s.runParallel("a parameter that would be ignored is rejected", func(s *suite) {
		link := s.link(nil)
		for path, named := range map[string]string{
			"/api/v1/items?tags=x":                 "tags",
			"/api/v1/items?tag=a&tag=b":            "twice",
			visitsPath(link) + "?since=2027-01-01": "since",
			apiPath(link) + "?revision=1":          "revision",
			"/api/v1/export/links?tag=x":           "tag",
		} {
			s.get(path).as(s.owner.Key).wantError(400, named)
		}
		s.delete(apiPath(link)+"?dry_run=1").as(s.owner.Key).wantError(400, "dry_run")
		s.inspect(link.ID)
	})

	s.runParallel("the list has the caller's items, newest first, a page at a time", func(s *suite) {
		s.link(nil)
		s.owner = s.newUser()
		assert.JSONEq(s, `{"items": [], "next": null}`, s.get("/api/v1/items").as(s.owner.Key).want(200).text)
		var ids []string
		for i := range 7 {
			ids = slices.Insert(ids, 0, s.create(kinds[i%2], nil).want(201).item().ID)
		}
		for _, query := range []string{"", "limit=1", "limit=3", "limit=7"} {
			assert.Equal(s, ids, s.listIDs(s.owner, query), query)
		}
		assert.Equal(s, ids, s.listIDs(s.newKey(s.owner.User, "standard"), ""))

		first := s.get("/api/v1/items?limit=3").as(s.owner.Key).want(200)
		assert.NotContains(s, first.text, `"token"`)
		page := decode[apitypes.Items](first)
		require.Len(s, page.Items, 3)
		require.NotNil(s, page.Next)
		s.link(nil)
		s.delete(apiPath(page.Items[2])).as(s.owner.Key).want(200)
		second := s.get("/api/v1/items?limit=1&cursor=" + url.QueryEscape(*page.Next))
		assert.Equal(s, ids[3], decode[apitypes.Items](second.as(s.owner.Key).want(200)).Items[0].ID, "changes do not shift a page")
		second.as(s.newUser().Key).want(200, 400).assertHides(ids...)
	})

	s.runParallel("the list is filtered by kind, tag and text", func(s *suite) {
		s.owner = s.newUser()
		menu := s.link(fields{"alias": unique("lunch"), "title": "Café Menu", "tags": []string{"food", "print"}}).ID
		docs := s.link(fields{"url": "https://docs.example/100%25_guide", "tags": []string{"foodie"}}).ID
		log := s.paste(fields{"name": "build.log", "tags": []string{"print"}}).ID
		for query, want := range map[string][]string{
			"kind=link": {docs, menu}, "kind=paste": {log}, "tag=food": {menu}, "tag=print": {log, menu}, "tag=print&kind=link": {menu},
			"q=CAF%C3%89": {menu}, "q=lunch-": {menu}, "q=docs.example": {docs}, "q=build.log": {log}, "q=%25": {docs}, "q=nothing+at+all": nil,
		} {
			assert.Equal(s, want, s.listIDs(s.owner, query+"&limit=1"), query)
		}
	})

	s.runParallel("the list follows edits, and leaves out what has ended", func(s *suite) {
		s.owner = s.newUser()
		kept, deleted, burnt := s.link(fields{"tags": []string{"old"}, "starts": "1h"}), s.link(nil), s.paste(fields{"max_views": 1})
		s.edit(kept, fields{"tags": []string{"new"}}).want(200)
		s.delete(apiPath(deleted)).as(deleted.Token).want(200)
		s.post(burnt.ShortURL).want(200)
		s.awaitExpiry(s.create(item.Paste, fields{"expires": "1s"}).want(201).item())
		assert.Equal(s, []string{kept.ID}, s.listIDs(s.owner, ""))
		assert.Equal(s, []string{kept.ID}, s.listIDs(s.owner, "tag=new"))
		assert.Empty(s, s.listIDs(s.owner, "tag=old"))
	})

	s.runParallel("a list that cannot be given is rejected", func(s *suite) {
		for _, query := range []string{"kind=file", "limit=0", "limit=-1", "limit=x", "sort=size", "cursor=%00!"} {
			name, _, _ := strings.Cut(query, "=")
			s.get("/api/v1/items?"+query).as(s.owner.Key).wantError(400, name)
		}
	})
}
