package blackbox

import (
	"image/png"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
	"snip/shared/http/openapi"
)

func service(s *suite) {
	s.runParallel("serves its health, its description and its pages", func(s *suite) {
		s.get("/-/health").want(200)
		assert.JSONEq(s, string(openapi.Document), s.get("/-/openapi.json").want(200).text)
		for path, status := range map[string]int{"/": 200, notFound: 404} {
			page := s.get(path).inBrowser().want(status)
			assert.Contains(s, page.Header.Get("Content-Type"), "text/html", path)
			assert.NotEmpty(s, page.Header.Get("Content-Security-Policy"), path)
		}
	})

	s.runParallel("HEAD responds as GET does, with no body", func(s *suite) {
		link, paste := s.link(nil), s.paste(nil)
		for _, path := range []string{shortPath(link), apiPath(link), pagePath(paste), rawPath(paste), apiPath(paste), "/-/health"} {
			get := s.get(path).send()
			head := s.request("HEAD", path).want(get.StatusCode)
			assert.Equal(s, get.location(), head.location(), path)
			assert.Equal(s, get.Header.Get("ETag"), head.Header.Get("ETag"), path)
		}
	})

	s.runParallel("any origin may call the API", func(s *suite) {
		const origin = "https://app.example"
		allowed := s.request("OPTIONS", "/api/v1/urls/x").header("Origin", origin).header("Access-Control-Request-Method", "PATCH").
			header("Access-Control-Request-Headers", "authorization,content-type,idempotency-key").want(204).Header
		assert.Equal(s, "*", allowed.Get("Access-Control-Allow-Origin"))
		assert.Regexp(s, `PATCH|\*`, allowed.Get("Access-Control-Allow-Methods"))
		assert.Regexp(s, `(?i)authorization`, allowed.Get("Access-Control-Allow-Headers"), "a * does not cover Authorization")
		assert.Regexp(s, `(?i)idempotency-key|\*`, allowed.Get("Access-Control-Allow-Headers"))

		for _, c := range []*request{s.create(item.Link, nil), s.create(item.Link, fields{"url": ""}), s.get("/api/v1/paste/" + unique("none"))} {
			a := c.header("Origin", origin).header("Sec-Fetch-Site", "cross-site").want(201, 400, 404)
			assert.Equal(s, "*", a.Header.Get("Access-Control-Allow-Origin"), "%s", a)
			assert.Empty(s, a.Header.Get("Access-Control-Allow-Credentials"), "%s", a)
		}
	})

	s.runParallel("JSON is read whatever the Content-Type", func(s *suite) {
		for _, label := range []string{"", urlEncoded, "text/plain", "application/json; charset=utf-8"} {
			paste := s.create(item.Paste, fields{"content": "a+b%20é"}).header("Content-Type", label).want(201).item()
			s.get(paste.RawURL).send().wantContent("a+b%20é")
		}
	})

	s.runParallel("what is not one JSON object in UTF-8 is rejected", func(s *suite) {
		for _, body := range []string{
			"", "{", "[]", "null", `"text"`, `{"content":"a"} {}`, `{"content":"a","content":"b"}`,
			`{"content":1}`, `{"Content":"a"}`, "{\"content\":\"caf\xe9\"}", `{"content":"\ud800"}`,
		} {
			problem := decode[apitypes.Problem](s.create(item.Paste, nil).body(body).wantError(400))
			assert.Equal(s, 400, problem.Status)
			assert.NotRegexp(s, `item\.|Go |jsontext`, problem.Detail, "the program's insides are no help to a caller")
		}
	})

	s.runParallel("QR codes are fit for print", func(s *suite) {
		for _, it := range []apitypes.Item{s.link(nil), s.paste(fields{"max_views": 1})} {
			assert.Contains(s, s.get(pagePath(it)+"/qr.svg").want(200).text, "<svg")
			image, err := png.DecodeConfig(strings.NewReader(s.get(pagePath(it) + "/qr.png").want(200).text))
			require.NoError(s, err)
			assert.GreaterOrEqual(s, image.Width, 1024)
			assert.Equal(s, image.Width, image.Height)
		}
		s.get("/p/" + unique("none") + "/qr.svg").want(404)
	})
}
