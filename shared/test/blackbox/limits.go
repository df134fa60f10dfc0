package blackbox

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

// repeatUntilThrottled repeats a request, so many at a time, until it is told to wait.
func (s *suite) repeatUntilThrottled(c *request, atOnce int) {
	s.Helper()
	s.await("a 429", func() bool {
		for _, a := range sendConcurrently(slices.Repeat([]*request{c.noRetry()}, atOnce)...) {
			if a.StatusCode == http.StatusTooManyRequests {
				seconds, err := strconv.Atoi(a.Header.Get("Retry-After"))
				require.NoError(s, err)
				assert.Positive(s, seconds)
				return true
			}
		}
		return false
	})
}

func limits(s *suite) {
	s.run("each tier has its largest paste", func(s *suite) {
		for credential, largest := range map[string]int64{
			anonymous: 10 * mib, s.newKey(unique("user"), "standard").Key: 5 << 30, s.owner.Key: 50 << 30, s.AdminKey: 50 << 30,
		} {
			s.post("/api/v1/uploads").as(credential).json(fields{"size": largest + 1}).wantError(413)
			upload := s.post("/api/v1/uploads").as(credential).json(fields{"size": largest}).want(201).item()
			s.delete(apiPath(upload)).as(upload.Token).want(200)
		}
	})

	s.run("a JSON body is at most 4 MiB", func(s *suite) {
		room := 4*mib - len(`{"content":""}`)
		paste := s.paste(fields{"content": strings.Repeat("x", room)})
		s.create(item.Paste, fields{"content": strings.Repeat("x", room+1)}).wantError(413, "4", "MiB")
		s.edit(paste, fields{"content": strings.Repeat("x", room+1)}).wantError(413)
	})

	s.run("a raw body is as large as the tier and the host allow", func(s *suite) {
		largest := int(cmp.Or(s.LargestBody, 10*mib))
		content := randomBytes(largest)
		s.get(s.put("/").body(content).want(201).itemFromURL().RawURL).send().wantContent(content)
		s.put("/").body(content + "x").wantError(413)
		s.post("/").multipart(part{"upload", content + "x", "a.bin"}).wantError(413)
	})

	s.run("a large anonymous paste lives 30 days at most", func(s *suite) {
		small, large := strings.Repeat("x", mib), strings.Repeat("x", mib+1)
		lasting := s.put("/?expires=never").body(small).want(201).itemFromURL()
		s.edit(lasting, fields{"content": large}).wantError(400, "30")
		for _, ttl := range []string{"never", "31d"} {
			s.put("/?expires="+ttl).body(large).wantError(400, "30")
			s.post("/api/v1/uploads").json(fields{"size": len(large), "expires": ttl}).wantError(400, "30")
		}
		paste := s.put("/?expires=30d").body(large).want(201).itemFromURL()
		s.edit(paste, fields{"expires": "never"}).wantError(400, "30")
		s.put("/?expires=never").as(s.owner.Key).body(large).want(201)
	})

	s.run("options and nesting are bounded", func(s *suite) {
		long := strings.Repeat("x", 500*kib)
		many := strings.Split(strings.Repeat("a,", 100*kib), ",")
		for i := range many {
			many[i] += strconv.Itoa(i)
		}
		for name, value := range (fields{"title": long, "name": long, "language": long, "password": long, "alias": long, "tags": many, "readers": many, "editors": many}) {
			a := s.create(item.Paste, fields{name: value}).wantError(400, name)
			assert.Less(s, len(a.text), kib, "an error does not repeat the input")
		}
		s.create(item.Paste, nil).body(`{"tags":` + strings.Repeat("[", mib)).wantError(400)
	})

	s.run("lists are bounded as they are sent, blank entries included", func(s *suite) {
		s.create(item.Paste, fields{"tags": make([]string, 500)}).want(201)
		s.create(item.Paste, fields{"tags": make([]string, 501)}).wantError(400, "tags", "500")
		s.create(item.Paste, fields{"tags": make([]string, 1_000_000)}).wantError(413, "values")
		s.post("/").multipart(field("tags", strings.Repeat(",", 500)), field("content", "text")).wantError(400, "tags", "500")
		s.post("/api/v1/import/links").as(s.owner.Key).json(fields{"links": make([]struct{}, 30_001), "dry_run": true}).wantError(413, "objects")
	})

	s.run("a form's headers are bounded", func(s *suite) {
		s.post("/").multipart(part{strings.Repeat("x", 200*kib), "text", "a.txt"}).wantError(400, "headers")
	})

	s.run("guessing a password is cut off, for that item alone", func(s *suite) {
		guessed, other := s.paste(fields{"password": "sesame"}), s.paste(fields{"password": "sesame"})
		guesser := s.newUser().Key // with a key, or the 429 could be for anonymous writes
		s.repeatUntilThrottled(s.post(guessed.ShortURL).as(guesser).header(apitypes.HeaderPassword, "guess"), 4)
		s.post(other.ShortURL).as(guesser).header(apitypes.HeaderPassword, "sesame").noRetry().want(200)
		s.get(apiPath(guessed)).as(s.owner.Key).noRetry().want(200)
	})

	s.run("anonymous writes are limited by address, whatever a header claims", func(s *suite) {
		link := s.link(nil)
		write := s.post("/url/shorten").json(fields{"url": link.URL})
		s.repeatUntilThrottled(write, 40)
		// Each claims an address with a full allowance, so none would be rejected if the claim were believed.
		s.await("a 429 for a forwarded address", func() bool {
			var forwarded []*request
			for range 40 {
				address := fmt.Sprintf("2001:db8:%x:%x::1", rand.N(1<<16), rand.N(1<<16))
				forwarded = append(forwarded, s.post("/url/shorten").json(fields{"url": link.URL}).header("X-Forwarded-For", address).noRetry())
			}
			return countStatuses(sendConcurrently(forwarded...))[429] > 0
		})
		s.get(link.ShortURL).noRetry().want(302)
		s.create(item.Link, nil).noRetry().want(201)
	})
}
