package blackbox

import (
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/format/apitypes"
)

func uploadPath(it apitypes.Item) string { return "/api/v1/uploads" + shortPath(it) }

func (s *suite) beginUpload(size int, options fields) apitypes.Upload {
	s.Helper()
	return decode[apitypes.Upload](s.post("/api/v1/uploads").as(s.owner.Key).json(with(fields{"name": "dump.bin", "size": size}, options)).want(201))
}

func (s *suite) putPart(p apitypes.Part, content string) *request {
	c := s.put(p.URL).body(content)
	for name, value := range p.Headers {
		c.header(name, value)
	}
	return c
}

// sendParts sends each part its share of the whole content.
func (s *suite) sendParts(upload apitypes.Upload, content string, parts ...apitypes.Part) {
	s.Helper()
	for _, p := range parts {
		rest := content[int64(p.Number-1)*upload.PartSize:]
		s.putPart(p, rest[:min(upload.PartSize, int64(len(rest)))]).want(200)
	}
}

func (s *suite) missingParts(upload apitypes.Upload) []apitypes.Part {
	s.Helper()
	return decode[apitypes.Upload](s.get(uploadPath(upload.Item)).as(upload.Token).want(200)).Parts
}

func (s *suite) complete(upload apitypes.Upload) *request {
	return s.post(uploadPath(upload.Item) + "/complete").as(upload.Token)
}

// finish completes an upload, and returns the paste when it is ready.
func (s *suite) finish(upload apitypes.Upload) (paste apitypes.Item) {
	s.Helper()
	s.complete(upload).want(200, 202)
	s.await("the paste is ready", func() bool {
		paste = s.inspect(upload.ID)
		return paste.State == apitypes.Ready
	})
	paste.Token = upload.Token
	return paste
}

func (s *suite) upload(content string, options fields) apitypes.Item {
	s.Helper()
	upload := s.beginUpload(len(content), options)
	s.sendParts(upload, content, upload.Parts...)
	return s.finish(upload)
}

func numbers(parts []apitypes.Part) (all []int) {
	for _, p := range parts {
		all = append(all, p.Number)
	}
	return all
}

func uploads(s *suite) {
	s.runParallel("an upload that was cut off resumes with the parts that it lacks", func(s *suite) {
		partSize := int(s.beginUpload(20*mib, nil).PartSize)
		content := randomBytes(2*partSize + 1000)
		upload := s.beginUpload(len(content), fields{"expires": "2d"})
		assert.Equal(s, apitypes.Pending, upload.State)
		assert.GreaterOrEqual(s, partSize, 5*mib)
		require.Equal(s, []int{1, 2, 3}, numbers(upload.Parts))

		s.complete(upload).wantError(409, "missing")
		s.sendParts(upload, content, upload.Parts[2], upload.Parts[0])
		s.complete(upload).wantError(409, "missing")
		s.get(upload.RawURL).as(upload.Token).wantError(409)

		missing := s.missingParts(upload)
		require.Equal(s, []int{2}, numbers(missing))
		s.sendParts(upload, content, missing...)
		assert.Empty(s, s.missingParts(upload))

		paste := s.finish(upload)
		assert.Equal(s, []any{int64(len(content)), hash(content), "dump.bin"}, []any{paste.Size, paste.SHA256, paste.Name})
		s.assertLifetime(paste, 2*day)
		s.get(paste.RawURL).send().wantContent(content)
		across := s.get(paste.RawURL).header("Range", byteRange(partSize-10, partSize+10)).send().download()
		assert.Equal(s, content[partSize-10:partSize+10], across.text)
	})

	s.runParallel("a small upload by anyone becomes an ordinary paste", func(s *suite) {
		const text = "héllo\n"
		upload := decode[apitypes.Upload](s.post("/api/v1/uploads").json(fields{"name": "отчёт.txt", "size": len(text)}).want(201))
		s.sendParts(upload, text, upload.Parts...)
		paste := s.finish(upload)
		assert.Equal(s, []string{"text/plain; charset=utf-8", "отчёт.txt", text}, []string{paste.ContentType, paste.Name, s.get(apiPath(paste)).want(200).item().Content})
		s.edit(paste, fields{"content": "edited"}).want(200)
		s.get(paste.RawURL + "?revision=1").as(paste.Token).send().wantContent(text)
	})

	s.runParallel("a part of the wrong size is rejected, and the right one is kept", func(s *suite) {
		content := randomBytes(1000)
		upload := s.beginUpload(len(content), nil)
		sendWrongSizes := func() {
			for _, wrong := range []string{content[1:], content + "x", ""} {
				s.putPart(upload.Parts[0], wrong).want(400, 403, 413)
			}
		}
		sendWrongSizes()
		assert.Equal(s, []int{1}, numbers(s.missingParts(upload)))
		s.sendParts(upload, content, upload.Parts...)
		sendWrongSizes()
		s.get(s.finish(upload).RawURL).send().wantContent(content)
	})

	s.runParallel("after completion, replaying a part or completing again changes nothing", func(s *suite) {
		content := randomBytes(1000)
		upload := s.beginUpload(len(content), nil)
		s.sendParts(upload, content, upload.Parts...)
		for _, a := range sendConcurrently(s.complete(upload), s.complete(upload), s.complete(upload)) {
			assert.Contains(s, []int{200, 202}, a.StatusCode, "%s", a)
		}
		paste := s.finish(upload)
		assert.GreaterOrEqual(s, s.putPart(upload.Parts[0], randomBytes(len(content))).send().StatusCode, 400)
		assert.Empty(s, s.missingParts(upload))
		assert.Equal(s, paste, s.finish(upload))
		s.get(paste.RawURL).send().wantContent(content)
	})

	s.runParallel("a huge upload is handed out 100 parts at a time, and can be abandoned", func(s *suite) {
		const size = 50 << 30
		upload := s.beginUpload(size, nil)
		assert.Len(s, upload.Parts, 100)
		assert.Len(s, s.missingParts(upload), 100)
		assert.GreaterOrEqual(s, upload.PartSize*10_000, int64(size), "S3 takes at most 10,000 parts")
		s.delete(apiPath(upload.Item)).as(upload.Token).want(200)
		s.get(uploadPath(upload.Item)).as(upload.Token).want(404)
		s.complete(upload).want(404)
	})

	s.runParallel("an upload takes the options of a paste", func(s *suite) {
		alias := unique("dump")
		paste := s.upload("text", fields{"alias": alias, "max_views": 1, "expires": "1h"})
		s.assertLifetime(paste, time.Hour)
		s.post("/api/v1/uploads").as(s.owner.Key).json(fields{"size": 1, "alias": alias}).want(409)
		s.post("/p/" + alias).send().wantContent("text")
		s.post("/p/" + alias).want(404)
	})

	s.runParallel("opening a pending paste spends no view", func(s *suite) {
		upload := s.beginUpload(4, fields{"max_views": 1})
		s.post(upload.ShortURL).want(409)
		s.sendParts(upload, "text", upload.Parts...)
		s.post(s.finish(upload).ShortURL).send().wantContent("text")
	})

	s.runParallel("an upload needs a size, and takes no content", func(s *suite) {
		for _, body := range []fields{{}, {"size": 0}, {"size": -1}, {"size": 1.5}, {"size": "1"}} {
			s.post("/api/v1/uploads").as(s.owner.Key).json(body).wantError(400, "size")
		}
		s.post("/api/v1/uploads").as(s.owner.Key).json(fields{"size": 1, "content": "x"}).wantError(400, "content")
	})
}
