package blackbox

import (
	"time"

	"github.com/stretchr/testify/assert"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

func rawRoutes(s *suite) {
	s.runParallel("the response is the short URL and a newline, with the token in a header", func(s *suite) {
		a := s.put("/main.go").body("package main\n").want(201)
		paste := a.itemFromURL()
		assert.Equal(s, paste.ShortURL+"\n", a.text)
		assert.Equal(s, "main.go", paste.Name)
		s.delete(apiPath(paste)).as(paste.Token).want(200)
	})

	for name, content := range trickyContents {
		s.runParallel("a body is the paste whatever its label: "+name, func(s *suite) {
			for _, c := range []*request{
				s.post("/").header("Content-Type", urlEncoded).body(content),
				s.post("/").header("Content-Type", "text/plain; charset=utf-8").body(content),
				s.post("/").header("Content-Type", "application/json").body(content),
				s.post("/").multipart(part{"upload", content, "a.txt"}),
				s.post("/").multipart(field("content", content)),
				s.put("/").body(content),
				s.put("/a.txt").header("Content-Type", "multipart/form-data; boundary=x").body(content),
			} {
				s.get(c.as(s.owner.Key).want(201).itemFromURL().RawURL).send().wantContent(content)
			}
		})
	}

	s.runParallel("a form sent with -d gets a hint to use -F", func(s *suite) {
		for _, body := range []string{"content=hello", "url=https://example.com/", "sprunge=hello", "expires=1h&content=hello"} {
			s.post("/").header("Content-Type", urlEncoded).body(body).wantError(400, "-F")
		}
		for _, c := range []*request{s.post("/").body("url=a\nport=1\n"), s.put("/").body("url=a")} {
			s.get(c.header("Content-Type", urlEncoded).want(201).itemFromURL().RawURL).send().wantContent(c.content)
		}
	})

	s.runParallel("a part named url or shorten makes a link", func(s *suite) {
		for _, name := range []string{"url", "shorten"} {
			target := uniqueURL()
			link := s.post("/").multipart(field(name, target), field("permanent", "true")).want(201).itemFromURL()
			assert.Equal(s, target, s.get(link.ShortURL).want(301).location())
		}
	})

	s.runParallel("options come from the query, or from parts on either side of the file", func(s *suite) {
		file := part{"upload", randomBytes(100 * kib), "a.bin"}
		for _, c := range []*request{
			s.put("/a.bin?expires=1h&max_views=2&tags=a,b&private").body(file.content),
			s.post("/").multipart(field("expires", "1h"), field("max_views", "2"), field("tags", "a,b"), field("private", "true"), file),
			s.post("/?tags=a").multipart(file, field("expires", "1h"), field("max_views", "2"), field("tags", "b"), field("private", "1")),
		} {
			paste := c.as(s.owner.Key).want(201).itemFromURL()
			s.assertLifetime(paste, time.Hour)
			assert.Equal(s, []any{"a.bin", 2, []string{"a", "b"}, true, hash(file.content)}, []any{paste.Name, paste.MaxViews, paste.Tags, paste.Private, paste.SHA256})
		}
	})

	s.runParallel("a password comes in a header or a part, never in the query", func(s *suite) {
		s.post("/?password=secret").body("text").wantError(400, apitypes.HeaderPassword)
		for _, c := range []*request{
			s.post("/").header(apitypes.HeaderPassword, "pässword").body("text"),
			s.post("/").multipart(part{"upload", "text", "a.txt"}, field("password", "pässword")),
		} {
			paste := c.want(201).itemFromURL()
			assert.Equal(s, []item.Gate{"password"}, paste.Gates)
			s.post(paste.ShortURL).json(fields{"password": "pässword"}).send().wantContent("text")
		}
	})

	s.runParallel("what is empty, doubled or misspelt is rejected", func(s *suite) {
		file := part{"upload", "text", "a.txt"}
		for _, c := range []*request{
			s.post("/"), s.put("/"), s.put("/a.txt"),
			s.post("/").multipart(),
			s.post("/").multipart(part{"upload", "", "a.txt"}),
			s.post("/").multipart(field("expires", "1h")),
			s.post("/").multipart(file, file),
			s.post("/").multipart(file, field("url", uniqueURL())),
			s.post("/").multipart(file, field("expire", "1h")),
			s.post("/").multipart(field("expire", "1h"), file),
			s.post("/?expires=1h").multipart(file, field("expires", "never")),
			s.post("/").header("Content-Type", "multipart/form-data; boundary=x").body("--x\r\nContent-Disposition: form-data; name=\"f\"\r\n\r\ncut sho"),
			s.post("/?expire=1h").body("text"),
			s.post("/?expires=1h&expires=never").body("text"),
			s.post("/?expires=1h;max_views=1").body("text"),
			s.post("/?max_views=%zz").body("text"),
			s.post("/?content=other").body("text"),
		} {
			c.as(s.owner.Key).wantError(400)
		}
	})
}
