package blackbox

import (
	"net/http"
	"strings"

	"github.com/stretchr/testify/assert"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

// trickyContents are those that a careless service would change.
var trickyContents = map[string]string{
	"CRLF":          "one\r\ntwo\r\n",
	"a BOM":         "\xef\xbb\xbftext",
	"NUL":           "a\x00b",
	"Latin-1":       "caf\xe9\n",
	"form syntax":   "a=1&b=%20+c",
	"markup":        "\n\\n `x` </textarea><script>alert(1)</script> {{.}} &amp; \t \n\n",
	"white space":   " \n",
	"a URL":         "https://example.com/",
	"gzip's header": "\x1f\x8b\x08\x00",
}

func pastes(s *suite) {
	s.runParallel("a paste is made, read and deleted with no key", func(s *suite) {
		const text = "héllo, 世界\n"
		paste := s.create(item.Paste, fields{"content": text}).as(anonymous).want(201).item()
		assert.Regexp(s, "^[1-9]"+base58+"{19}$", paste.ID)
		assert.Equal(s,
			[]any{item.Paste, s.BaseURL + pagePath(paste), s.BaseURL + rawPath(paste), int64(len(text)), hash(text), "text/plain; charset=utf-8", apitypes.Ready, 1},
			[]any{paste.Kind, paste.ShortURL, paste.RawURL, paste.Size, paste.SHA256, paste.ContentType, paste.State, paste.Revision})

		for _, address := range []string{paste.ShortURL, paste.RawURL} {
			a := s.get(address).send()
			a.wantContent(text)
			assert.Equal(s, "text/plain; charset=utf-8", a.Header.Get("Content-Type"))
			assert.Equal(s, "nosniff", a.Header.Get("X-Content-Type-Options"))
		}
		s.get(paste.RawURL).inBrowser().send().wantContent(text)
		assert.Contains(s, s.get(paste.ShortURL).inBrowser().want(200).Header.Get("Content-Type"), "text/html")
		read := s.get(apiPath(paste)).want(200).item()
		assert.Equal(s, text, read.Content)
		assert.Empty(s, read.Token)

		s.delete(apiPath(paste)).as(paste.Token).want(200)
		s.delete(apiPath(paste)).as(paste.Token).want(404)
		for _, path := range []string{pagePath(paste), rawPath(paste), apiPath(paste)} {
			s.awaitVisible(path+" is gone", func() bool { return s.get(path).send().StatusCode == http.StatusNotFound })
		}
	})

	s.runParallel("a paste's bare id leads to it, with or without an extension", func(s *suite) {
		for _, paste := range []apitypes.Item{s.paste(nil), s.paste(fields{"alias": unique("Notes")})} {
			for _, suffix := range []string{"", "+", ".", ".go", ".txt)"} {
				assert.Equal(s, pagePath(paste), s.destination(shortPath(paste)+suffix), suffix)
			}
		}
	})

	s.runParallel("any bytes come back exactly, and their page opens", func(s *suite) {
		for name, content := range trickyContents {
			paste := s.create(item.Paste, nil).json(fields{"content_base64": []byte(content)}).want(201).item()
			s.get(paste.RawURL).send().wantContent(content)
			assert.Equal(s, hash(content), paste.SHA256, name)
			s.get(paste.ShortURL).inBrowser().want(200).assertHides("<script>alert(1)")
		}
	})

	s.runParallel("every size comes back, wherever it is kept", func(s *suite) {
		for _, size := range []int{2, 2 * kib, 8 * kib, 500 * kib, mib, mib + 1, 2 * mib} {
			content := randomBytes(size)
			paste := s.create(item.Paste, nil).json(fields{"content_base64": []byte(content)}).want(201).item()
			assert.Equal(s, int64(size), paste.Size)
			assert.Equal(s, hash(content), paste.SHA256)
			s.get(paste.RawURL).send().wantContent(content)
		}
	})

	s.runParallel("JSON carries the content only of text up to 1 MiB", func(s *suite) {
		// Tabs, quotes and line ends swell when JSON escapes them, and on AWS it does so twice.
		largest := strings.Repeat("\t\"\\\n", mib/4)
		for content, want := range map[string]string{largest: largest, largest + "x": "", "caf\xe9": ""} {
			paste := s.create(item.Paste, nil).json(fields{"content_base64": []byte(content)}).want(201).item()
			assert.Equal(s, hash(want), hash(s.get(apiPath(paste)).want(200).item().Content), "%d bytes", len(content))
		}
	})

	s.runParallel("a paste needs exactly one content", func(s *suite) {
		for _, body := range []fields{{}, {"content": ""}, {"content": nil}, {"content_base64": ""}, {"content_base64": "!"}, {"content": "a", "content_base64": "Yg=="}} {
			s.create(item.Paste, nil).json(body).wantError(400)
		}
	})

	s.runParallel("a page shows colours rather than escapes, and opens however long a line is", func(s *suite) {
		log := s.paste(fields{"content": "\x1b[31mFAIL\x1b[0m one test\n"})
		assert.Regexp(s, `<span class="[^"]+">FAIL</span>`, s.get(log.ShortURL).inBrowser().want(200).text)
		minified := s.paste(fields{"name": "app.min.js", "content": strings.Repeat(`var a=function(b){return b/2+"x"};`, 15_000)})
		s.get(minified.ShortURL).inBrowser().want(200)
	})

	s.runParallel("ciphertext is kept as it came", func(s *suite) {
		content := randomBytes(100)
		paste := s.create(item.Paste, nil).json(fields{"content_base64": []byte(content), "encrypted": true}).want(201).item()
		assert.True(s, s.get(apiPath(paste)).want(200).item().Encrypted)
		s.get(paste.RawURL).send().wantContent(content)
	})
}
