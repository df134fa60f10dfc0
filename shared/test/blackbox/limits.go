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

// throttled repeats a call, so many at a time, until it is told to wait.
func (s *session) throttled(c *call, atOnce int) {
	s.Helper()
	s.await("a 429", func() bool {
		for _, a := range together(slices.Repeat([]*call{c.impatient()}, atOnce)...) {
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

func limits(s *session) {
	s.alone("each tier has its largest paste", func(s *session) {
		for credential, largest := range map[string]int64{
			anonymous: 10 * mib, s.newKey(fresh("user"), "standard").Key: 5 << 30, s.owner.Key: 50 << 30, s.AdminKey: 50 << 30,
		} {
			s.post("/api/v1/uploads").as(credential).json(fields{"size": largest + 1}).refused(413)
			upload := s.post("/api/v1/uploads").as(credential).json(fields{"size": largest}).want(201).item()
			s.delete(apiPath(upload)).as(upload.Token).want(200)
		}
	})

	s.alone("a JSON body is at most 4 MiB", func(s *session) {
		room := 4*mib - len(`{"content":""}`)
		paste := s.paste(fields{"content": strings.Repeat("x", room)})
		s.create(item.Paste, fields{"content": strings.Repeat("x", room+1)}).refused(413, "4", "MiB")
		s.edit(paste, fields{"content": strings.Repeat("x", room+1)}).refused(413)
	})

	s.alone("a raw body is as large as the tier and the host allow", func(s *session) {
		largest := int(cmp.Or(s.LargestBody, 10*mib))
		content := noise(largest)
		s.get(s.put("/").body(content).want(201).printed().RawURL).send().holds(content)
		s.put("/").body(content + "x").refused(413)
		s.post("/").multipart(part{"upload", content + "x", "a.bin"}).refused(413)
	})

	s.alone("a large anonymous paste lives 30 days at most", func(s *session) {
		small, large := strings.Repeat("x", mib), strings.Repeat("x", mib+1)
		lasting := s.put("/?expires=never").body(small).want(201).printed()
		s.edit(lasting, fields{"content": large}).refused(400, "30")
		for _, life := range []string{"never", "31d"} {
			s.put("/?expires="+life).body(large).refused(400, "30")
			s.post("/api/v1/uploads").json(fields{"size": len(large), "expires": life}).refused(400, "30")
		}
		paste := s.put("/?expires=30d").body(large).want(201).printed()
		s.edit(paste, fields{"expires": "never"}).refused(400, "30")
		s.put("/?expires=never").as(s.owner.Key).body(large).want(201)
	})

	s.alone("options and nesting are bounded", func(s *session) {
		long := strings.Repeat("x", 500*kib)
		many := strings.Split(strings.Repeat("a,", 100*kib), ",")
		for i := range many {
			many[i] += strconv.Itoa(i)
		}
		for name, value := range (fields{"title": long, "name": long, "language": long, "password": long, "alias": long, "tags": many, "readers": many, "editors": many}) {
			a := s.create(item.Paste, fields{name: value}).refused(400, name)
			assert.Less(s, len(a.text), kib, "a refusal does not repeat the input")
		}
		s.create(item.Paste, nil).body(`{"tags":` + strings.Repeat("[", mib)).refused(400)
	})

	s.alone("lists are bounded as they are sent, blank entries included", func(s *session) {
		s.create(item.Paste, fields{"tags": make([]string, 500)}).want(201)
		s.create(item.Paste, fields{"tags": make([]string, 501)}).refused(400, "tags", "500")
		s.create(item.Paste, fields{"tags": make([]string, 1_000_000)}).refused(413, "values")
		s.post("/").multipart(field("tags", strings.Repeat(",", 500)), field("content", "text")).refused(400, "tags", "500")
		s.post("/api/v1/import/links").as(s.owner.Key).json(fields{"links": make([]struct{}, 30_001), "dry_run": true}).refused(413, "objects")
	})

	s.alone("a form's headers are bounded", func(s *session) {
		s.post("/").multipart(part{strings.Repeat("x", 200*kib), "text", "a.txt"}).refused(400, "headers")
	})

	s.alone("guessing a password is cut off, for that item alone", func(s *session) {
		guessed, other := s.paste(fields{"password": "sesame"}), s.paste(fields{"password": "sesame"})
		guesser := s.newUser().Key // with a key, or the 429 could be for anonymous writes
		s.throttled(s.post(guessed.ShortURL).as(guesser).header(apitypes.HeaderPassword, "guess"), 4)
		s.post(other.ShortURL).as(guesser).header(apitypes.HeaderPassword, "sesame").impatient().want(200)
		s.get(apiPath(guessed)).as(s.owner.Key).impatient().want(200)
	})

	s.alone("anonymous writes are limited by address, whatever a header claims", func(s *session) {
		link := s.link(nil)
		write := s.post("/url/shorten").json(fields{"url": link.URL})
		s.throttled(write, 40)
		// Each claims an address with a full allowance, so none would be refused if the claim were believed.
		s.await("a 429 for a forwarded address", func() bool {
			var forwarded []*call
			for range 40 {
				address := fmt.Sprintf("2001:db8:%x:%x::1", rand.N(1<<16), rand.N(1<<16))
				forwarded = append(forwarded, s.post("/url/shorten").json(fields{"url": link.URL}).header("X-Forwarded-For", address).impatient())
			}
			return countStatuses(together(forwarded...))[429] > 0
		})
		s.get(link.ShortURL).impatient().want(302)
		s.create(item.Link, nil).impatient().want(201)
	})
}
