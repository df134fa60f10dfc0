package blackbox

import (
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
)

func downloads(s *suite) {
	// One size for each place that a paste's bytes can come from: the record, a blob, and a signed URL.
	for _, size := range []int{200, 200 * kib, 2 * mib} {
		s.runParallel(fmt.Sprintf("ranges of %d bytes", size), func(s *suite) {
			content := randomBytes(size)
			paste := s.put("/").as(s.owner.Key).body(content).want(201).itemFromURL()
			for wanted, span := range map[string][2]int{"0-0": {0, 1}, "10-19": {10, 20}, "150-": {150, size}, "-5": {size - 5, size}, "199-99999999": {199, size}} {
				a := s.get(paste.RawURL).header("Range", "bytes="+wanted).send().download()
				require.Equal(s, 206, a.StatusCode, "%s", a)
				assert.Equal(s, fmt.Sprintf("bytes %d-%d/%d", span[0], span[1]-1, size), a.Header.Get("Content-Range"))
				assert.Equal(s, hash(content[span[0]:span[1]]), hash(a.text), wanted)
			}
			assert.Equal(s, 416, s.get(paste.RawURL).header("Range", fmt.Sprintf("bytes=%d-", size)).send().download().StatusCode)
		})

		s.runParallel(fmt.Sprintf("markup of %d bytes never runs as a page", size), func(s *suite) {
			for name, markup := range map[string]string{
				"a.html": "<!doctype html><script>alert(1)</script>",
				"a.svg":  `<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>`,
				"a.xml":  `<?xml version="1.0"?><x:script xmlns:x="http://www.w3.org/1999/xhtml">alert(1)</x:script>`,
				"b.html": "<html><script>alert(1)</script>caf\xe9",
			} {
				paste := s.put("/"+name).as(s.owner.Key).header("Content-Type", "text/html").body(markup + strings.Repeat(" ", size)).want(201).itemFromURL()
				s.get(paste.ShortURL).inBrowser().want(200).assertHides("<script>alert(1)")
				a := s.get(paste.RawURL).inBrowser().send().download()
				inert := !strings.Contains(a.Header.Get("Content-Type"), "ml")
				sandboxed := strings.Contains(a.Header.Get("Content-Security-Policy"), "sandbox")
				assert.True(s, a.StatusCode == http.StatusOK && (inert || sandboxed), "%s: %v", name, a.Header)
			}
		})

		s.runParallel(fmt.Sprintf("a file of %d bytes downloads under a safe form of its name", size), func(s *suite) {
			for name, want := range map[string]string{
				"отчёт 1.pdf": `^отчёт 1\.pdf$`, "50%25+a?b.txt": `^50.25\+a.b\.txt$`, `<b>"a";.txt`: `a.*\.txt$`,
				"../../x": `^[^/]*x$`, `..\..\x`: `^[^\\]*x$`,
			} {
				paste := s.put("/?name=" + url.QueryEscape(name)).as(s.owner.Key).body(randomBytes(size)).want(201).itemFromURL()
				s.get(paste.ShortURL).inBrowser().want(200).assertHides(`<b>"a"`)
				disposition, params, err := mime.ParseMediaType(s.get(paste.RawURL + "?download").send().download().Header.Get("Content-Disposition"))
				require.NoError(s, err, name)
				assert.Equal(s, "attachment", disposition)
				assert.Regexp(s, want, params["filename"])
			}
		})
	}

	s.runParallel("a name in the path is decoded once", func(s *suite) {
		for _, name := range []string{"отчёт 1.pdf", "50%25+a?b#c.txt"} {
			assert.Equal(s, name, s.put("/"+url.PathEscape(name)).as(s.owner.Key).body("text").want(201).itemFromURL().Name)
		}
	})

	s.runParallel("a line break in a name makes no header", func(s *suite) {
		if made := s.create(item.Paste, fields{"name": "a\r\nSet-Cookie: a=b"}).want(201, 400); made.StatusCode == http.StatusCreated {
			assert.Empty(s, s.get(made.item().RawURL+"?download").want(200).Header.Values("Set-Cookie"))
		}
	})

	s.runParallel("the ETag holds until the content changes", func(s *suite) {
		paste := s.paste(nil)
		tag := s.get(paste.RawURL).want(200).Header.Get("ETag")
		require.NotEmpty(s, tag)
		s.get(paste.RawURL).header("If-None-Match", tag).want(304)
		s.edit(paste, fields{"content": "changed"}).want(200)
		s.awaitVisible("the new content", func() bool { return s.get(paste.RawURL).header("If-None-Match", tag).send().text == "changed" })
		s.get(paste.RawURL).as(paste.Token).header("If-Range", tag).header("Range", "bytes=2-").send().wantContent("changed")
	})
}

// byteRange returns the Range header for the bytes from start up to end.
func byteRange(start, end int) string { return fmt.Sprintf("bytes=%d-%d", start, end-1) }
