package blackbox

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

func gates(s *suite) {
	for _, views := range []int{1, 7} {
		for kind, served := range map[item.Kind]int{item.Link: 303, item.Paste: 200} {
			s.run(fmt.Sprintf("fifty readers race for %d views of a %s", views, kind), func(s *suite) {
				secret := uniqueURL()
				it := s.create(kind, fields{secretField(kind): secret, "max_views": views}).want(201).item()
				responses := sendConcurrently(slices.Repeat([]*request{s.post(pagePath(it))}, 50)...)
				assert.Equal(s, map[int]int{served: views, 404: 50 - views}, countStatuses(responses))
				for _, a := range responses {
					a.assertNoStore()
					assert.Equal(s, a.StatusCode == served, a.text == secret || a.location() == secret, "%s", a)
				}
				s.get(apiPath(it)).as(it.Token).want(404)
			})
		}
	}

	s.runParallel("only a POST spends a view, and until then nothing tells of the content", func(s *suite) {
		const code = "492817"
		paste := s.paste(fields{"content": code, "name": "otp.txt", "max_views": 1})
		for _, path := range []string{shortPath(paste), pagePath(paste), rawPath(paste), rawPath(paste) + "?revision=1", apiPath(paste), pagePath(paste) + "/qr.svg"} {
			for _, c := range []*request{s.get(path), s.request("HEAD", path), s.get(path).inBrowser(), s.get(path).header("User-Agent", previewAgent)} {
				a := c.header("If-None-Match", `"`+hash(code)+`"`).want(200, 302, 401, 403)
				a.assertHides(code, "otp.txt", hash(code)[:16])
				a.assertNoStore()
				assert.NotEqual(s, int64(len(code)), a.ContentLength, "%s", a)
			}
		}
		s.get(paste.ShortURL).wantError(403, "POST", pagePath(paste))
		s.get(paste.RawURL).wantError(403, "POST", pagePath(paste))
		assert.Equal(s, fields{"id": paste.ID, "kind": "paste", "gates": []any{"max_views"}}, decode[fields](s.get(apiPath(paste)).want(200)))

		for _, credential := range []string{paste.Token, s.owner.Key, s.AdminKey} {
			assert.Equal(s, code, s.get(apiPath(paste)).as(credential).want(200).item().Content)
		}
		assert.Contains(s, s.post(paste.ShortURL).inBrowser().want(200).text, code)
		s.post(paste.ShortURL).want(404)
		s.awaitVisible("the paste is gone", func() bool { return s.destination(shortPath(paste)) == notFound })
	})

	s.runParallel("a password opens from a form, JSON or a header, and a wrong one spends nothing", func(s *suite) {
		const password = "correct horse+%20&é"
		paste := s.paste(fields{"content": "text", "password": password, "max_views": 4})
		s.post(paste.ShortURL).wantError(403, "password")
		s.post(paste.ShortURL).form(fields{"password": password + " "}).wantError(403, "password")
		s.post(paste.ShortURL+"?password=correct+horse%2B%2520%26%C3%A9").want(400, 403)
		s.get(paste.RawURL).header(apitypes.HeaderPassword, password).want(403)
		assert.Equal(s, 4, s.inspect(paste.ID).ViewsLeft)
		for _, c := range []*request{
			s.post(paste.ShortURL).form(fields{"password": password}),
			s.post(paste.ShortURL).multipart(field("password", password)),
			s.post(paste.ShortURL).json(fields{"password": password}),
			s.post(paste.ShortURL).header(apitypes.HeaderPassword, password),
		} {
			c.send().wantContent("text")
		}
		s.post(paste.ShortURL).header(apitypes.HeaderPassword, password).want(404)
	})

	s.runParallel("a gated link leads to its page, and opens with a 303", func(s *suite) {
		link := s.link(fields{"password": "sesame", "permanent": true})
		assert.Equal(s, pagePath(link), s.get(link.ShortURL).want(302).location())
		s.get("/api/v1/long/" + link.ID).wantError(403).assertHides(link.URL)
		s.get(pagePath(link)).inBrowser().send().assertHides(link.URL)
		assert.Equal(s, link.URL, s.post(pagePath(link)).form(fields{"password": "sesame"}).want(303).location())
	})

	s.runParallel("a view is never spent on a response with no content", func(s *suite) {
		for name, value := range map[string]string{"If-None-Match": "*", "If-Match": `"other"`, "Range": "bytes=999-"} {
			paste := s.paste(fields{"content": "text", "max_views": 1})
			if a := s.post(paste.ShortURL).header(name, value).send(); a.text != "text" {
				s.post(paste.ShortURL).send().wantContent("text")
			}
		}
	})

	s.runParallel("a view of a large paste is a signed URL that outlasts it and takes ranges", func(s *suite) {
		content := randomBytes(2 * mib)
		paste := s.upload(content, fields{"max_views": 1})
		signed := s.post(paste.ShortURL).want(303).location()
		s.post(paste.ShortURL).want(404)
		assert.Equal(s, content[mib:mib+10], s.get(signed).header("Range", byteRange(mib, mib+10)).want(206).text)
		s.get(signed).send().wantContent(content)
	})

	s.runParallel("a private item opens for every key of those named, until they are not", func(s *suite) {
		reader := s.newUser()
		paste := s.paste(fields{"content": "text", "readers": []string{reader.User}})
		require.True(s, paste.Private)
		for _, key := range []apitypes.Key{reader, s.newKey(reader.User, "standard"), s.newKey(s.owner.User, "standard")} {
			s.get(paste.RawURL).as(key.Key).send().wantContent("text")
		}
		assert.True(s, s.edit(paste, fields{"readers": nil}).as(s.owner.Key).want(200).item().Private)
		s.get(paste.RawURL).as(reader.Key).want(403)
	})

	s.runParallel("gates add up", func(s *suite) {
		reader := s.newUser()
		paste := s.paste(fields{"content": "text", "readers": []string{reader.User}, "password": "sesame", "max_views": 1})
		open := s.post(paste.ShortURL).header(apitypes.HeaderPassword, "sesame")
		open.want(401)
		open.as(s.newUser().Key).want(403)
		s.post(paste.ShortURL).as(reader.Key).want(403)
		s.get(apiPath(paste)).as(reader.Key).want(200).assertHides(paste.SHA256)
		open.as(reader.Key).send().wantContent("text")
		open.want(404)
	})

	s.runParallel("a gate can be added, changed and lifted", func(s *suite) {
		paste := s.paste(fields{"content": "text"})
		s.get(paste.RawURL).send().wantContent("text")
		s.edit(paste, fields{"password": "first"}).want(200)
		s.awaitVisible("the gate", func() bool { return s.get(paste.RawURL).send().StatusCode == http.StatusForbidden })
		s.edit(paste, fields{"password": "second"}).want(200)
		s.post(paste.ShortURL).header(apitypes.HeaderPassword, "first").want(403)
		s.post(paste.ShortURL).header(apitypes.HeaderPassword, "second").send().wantContent("text")
		assert.Empty(s, s.edit(paste, fields{"password": nil}).want(200).item().Gates)
		s.get(paste.RawURL).send().wantContent("text")
	})

	s.runParallel("an edit gives back no view", func(s *suite) {
		paste := s.paste(fields{"content": "text", "max_views": 2})
		s.post(paste.ShortURL).send().wantContent("text")
		s.edit(paste, fields{"content": "edited"}).want(200)
		s.post(paste.ShortURL).send().wantContent("edited")
		s.post(paste.ShortURL).want(404)
	})
}
