package blackbox

import (
	"net/url"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
	"snip/shared/format/e2ee"
)

func abuse(s *suite) {
	s.run("Reports", reports)
	s.run("Blocks", blocks)
}

// report returns the request that files a report, which is dismissed when the test ends.
func (s *suite) report(it apitypes.Item, body fields) *request {
	s.Cleanup(func() {
		for _, report := range s.reportsOf(it) {
			s.delete("/api/v1/reports/" + report.ID).as(s.AdminKey).send()
		}
	})
	return s.post("/api/v1/reports").json(with(fields{"id": it.ID, "reason": "phishing"}, body))
}

// reportsOf returns the open reports of any item that has had this one's name.
func (s *suite) reportsOf(it apitypes.Item) []apitypes.OpenReport {
	s.Helper()
	all := collect(s, "/api/v1/reports?limit=5", s.AdminKey, func(p apitypes.Reports) ([]apitypes.OpenReport, *string) { return p.Reports, p.Next })
	return slices.DeleteFunc(all, func(r apitypes.OpenReport) bool { return r.Item != it.ID })
}

func (s *suite) takeDown(report apitypes.OpenReport) *request {
	return s.delete("/api/v1/reports/" + report.ID + "/item").as(s.AdminKey)
}

func reports(s *suite) {
	s.runParallel("anyone reports an item, and an admin's deletion closes all of its reports", func(s *suite) {
		paste, other := s.paste(fields{"content": "abuse", "password": "sesame"}), s.link(nil)
		s.report(paste, fields{"reason": "spam"}).want(201)
		s.report(paste, fields{"reason": "<b>phishing</b>"}).want(201)
		s.report(other, nil).want(201)
		made := s.reportsOf(paste)
		require.Len(s, made, 2)
		assert.Equal(s, []string{"<b>phishing</b>", "spam"}, []string{made[0].Reason, made[1].Reason})

		assert.Equal(s, "abuse", s.get(apiPath(paste)).as(s.AdminKey).want(200).item().Content)
		s.delete("/api/v1/items/" + paste.ID).as(s.AdminKey).want(200)
		s.post(paste.ShortURL).header(apitypes.HeaderPassword, "sesame").want(404)
		assert.Empty(s, s.reportsOf(paste))

		dismiss := s.delete("/api/v1/reports/" + s.reportsOf(other)[0].ID).as(s.AdminKey)
		dismiss.want(200)
		dismiss.want(404)
		assert.Equal(s, other.URL, s.destination(shortPath(other)))
	})

	s.runParallel("a report shows its item's target and owner, and takes it down", func(s *suite) {
		link := s.link(nil)
		s.report(link, nil).want(201).assertHides(link.URL)
		s.report(link, nil).want(201)
		made := s.reportsOf(link)
		assert.Equal(s, apitypes.OpenReport{
			ID: made[0].ID, Item: link.ID, Reason: "phishing", CreatedAt: made[0].CreatedAt,
			State: apitypes.ReportedLive, Kind: item.Link, Owner: s.owner.User, ShortURL: link.ShortURL, URL: link.URL,
		}, made[0])
		s.takeDown(made[0]).want(200)
		s.awaitDestination(shortPath(link), notFound)
		s.takeDown(made[1]).want(404)
	})

	s.runParallel("a report is never about a later holder of the name", func(s *suite) {
		first := s.link(fields{"alias": unique("bank")})
		s.report(first, nil).want(201)
		s.delete(apiPath(first)).as(first.Token).want(200)
		later := s.link(fields{"alias": first.ID})

		stale := s.reportsOf(first)[0]
		assert.Equal(s, apitypes.OpenReport{ID: stale.ID, Item: first.ID, Reason: "phishing", CreatedAt: stale.CreatedAt, State: apitypes.ReportedEnded}, stale)
		s.takeDown(stale).wantError(409, "ended")
		assert.Equal(s, later.URL, s.inspect(later.ID).URL)
	})

	s.runParallel("any address of an item names it, and another site's does not", func(s *suite) {
		link, paste := s.link(fields{"alias": unique("bänk")}), s.paste(nil)
		_, host, _ := strings.Cut(s.BaseURL, "://")
		for _, typed := range []string{host + "/" + link.ID, link.ShortURL + "+", link.ShortURL + "?utm_source=mail", "/" + link.ID, link.ID + "+"} {
			assert.Equal(s, link.ID, decode[apitypes.Report](s.report(link, fields{"id": typed}).want(201)).Item)
		}
		for _, typed := range []string{paste.ShortURL, paste.ShortURL + "/raw", host + rawPath(paste) + "?download", paste.ShortURL + "#L3"} {
			assert.Equal(s, paste.ID, decode[apitypes.Report](s.report(paste, fields{"id": typed}).want(201)).Item)
		}
		for _, typed := range []string{"https://other.example/" + url.PathEscape(link.ID), "other.example/" + link.ID, "https://other.example" + pagePath(paste)} {
			s.report(link, fields{"id": typed}).wantError(400, "another site")
		}
	})

	s.runParallel("a report needs an item and a reason", func(s *suite) {
		s.post("/api/v1/reports").json(fields{"id": unique("none"), "reason": "spam"}).wantError(404)
		s.post("/api/v1/reports").json(fields{"id": s.link(nil).ID}).wantError(400, "reason")
		s.post("/api/v1/reports").json(fields{"id": s.BaseURL + strings.Repeat("/a", 50*kib), "reason": "spam"}).wantError(400, "longer")
	})

	s.runParallel("a report that is sent again is filed once, even after its takedown", func(s *suite) {
		link := s.link(nil)
		send := s.report(link, nil).header(apitypes.HeaderIdempotency, unique("attempt"))
		responses := sendConcurrently(send, send, send)
		made := s.reportsOf(link)
		require.Len(s, made, 1)
		s.takeDown(made[0]).want(200)
		for _, a := range append(responses, send.want(201)) {
			assert.Equal(s, apitypes.Report{ID: made[0].ID, Item: link.ID, Reason: "phishing", CreatedAt: made[0].CreatedAt}, decode[apitypes.Report](a))
		}
	})

	s.runParallel("an encrypted paste's key is kept only if it is given on purpose", func(s *suite) {
		paste, key := s.paste(fields{"encrypted": true}), e2ee.NewKey().Fragment()
		s.report(paste, fields{"id": paste.ShortURL + "#" + key}).want(201).assertHides(key)
		s.report(paste, fields{"key": key[1:]}).wantError(400, "key")
		s.report(paste, fields{"key": key}).want(201)
		made := s.reportsOf(paste)
		require.Len(s, made, 2)
		assert.Equal(s, []string{paste.ShortURL + "#" + key, paste.ShortURL, ""}, []string{made[0].ShortURL, made[1].ShortURL, made[1].Key})
	})
}
