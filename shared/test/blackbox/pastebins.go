package blackbox

import (
	"encoding/xml"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
	"snip/shared/format/sharex"
)

// pastebins tests the protocols of services that keep text and files.
func pastebins(s *suite) {
	hastebin(s)
	pastebinCom(s)
	fileDrops(s)
}

func hastebin(s *suite) {
	type document struct {
		Key     string `json:"key"`
		Data    string `json:"data"`
		Message string `json:"message"`
	}

	s.runParallel("hastebin: a body or the field data is read back by its key", func(s *suite) {
		const text = "a=1&b=%20+é\r\n"
		for _, c := range []*request{
			s.post("/documents").header("Content-Type", urlEncoded).body(text),
			s.post("/documents").multipart(field("other", "x"), field("data", text)),
		} {
			key := decode[document](c.want(200)).Key
			assert.Equal(s, document{Key: key, Data: text}, decode[document](s.get("/documents/"+key+".js").want(200)))
			s.get("/raw/" + key).send().wantContent(text)
			assert.Equal(s, "/p/"+key, s.destination("/"+key+".js"))
		}
	})

	s.runParallel("hastebin: bytes that JSON cannot carry are only given raw", func(s *suite) {
		key := decode[document](s.post("/documents").body("caf\xe9").want(200)).Key
		s.get("/raw/" + key).send().wantContent("caf\xe9")
		s.get("/documents/"+key).wantError(400, "/raw")
	})

	s.runParallel("hastebin: a protection that it lacks is rejected", func(s *suite) {
		s.post("/documents?expires=1h").body("text").wantError(400, "expires")
		s.post("/documents?password=sesame").body("text").wantError(400, "password")
		s.post("/documents").header("Max-Downloads", "1").body("text").wantError(400, "Max-Downloads")
		s.post("/documents").multipart(field("data", "text"), field("burn", "1")).wantError(400, "burn")
	})

	s.runParallel("hastebin: errors are a message", func(s *suite) {
		for c, status := range map[*request]int{s.post("/documents"): 400, s.get("/documents/" + unique("none")): 404, s.get("/raw/" + unique("none")): 404} {
			assert.NotEmpty(s, decode[document](c.want(status)).Message)
		}
	})
}

func (s *suite) pastebin(option string, form fields) *request {
	path := "/api/api_post.php"
	if option == "show_paste" {
		path = "/api/api_raw.php"
	}
	return s.post(path).form(with(fields{"api_dev_key": s.owner.Key, "api_user_key": "", "api_folder_key": "", "api_option": option}, form))
}

func pastebinCom(s *suite) {
	s.runParallel("pastebin.com: paste, show, list and delete", func(s *suite) {
		s.owner = s.newUser()
		assert.Equal(s, "No pastes found.", s.pastebin("list", nil).want(200).text)
		const code = "a; b&c=+\xe9\n"
		made := s.pastebin("paste", fields{"api_paste_code": code, "api_paste_name": "<a> & b", "api_paste_format": "go", "api_paste_private": 1}).want(200)
		paste := made.itemFromURL()
		assert.Equal(s, paste.ShortURL, made.text)
		assert.Empty(s, paste.Gates, "1 is unlisted")
		s.pastebin("show_paste", fields{"api_paste_key": paste.ID}).send().wantContent(code)

		s.link(nil)
		var list struct {
			Pastes []struct {
				Key    string `xml:"paste_key"`
				Title  string `xml:"paste_title"`
				Format string `xml:"paste_format_short"`
			} `xml:"paste"`
		}
		require.NoError(s, xml.Unmarshal([]byte("<list>"+s.pastebin("list", nil).want(200).text+"</list>"), &list))
		require.Len(s, list.Pastes, 1)
		assert.Equal(s, []string{paste.ID, "<a> & b", "go"}, []string{list.Pastes[0].Key, list.Pastes[0].Title, list.Pastes[0].Format})

		assert.Equal(s, "Paste Removed", s.pastebin("delete", fields{"api_paste_key": paste.ID}).want(200).text)
		s.pastebin("delete", fields{"api_paste_key": paste.ID}).wantError(404, "Bad API request, ")
	})

	s.runParallel("pastebin.com: lifetimes and privacy are honoured", func(s *suite) {
		for code, ttl := range map[string]time.Duration{
			"10M": 10 * time.Minute, "1H": time.Hour, "1D": day, "1W": 7 * day, "2W": 14 * day, "1M": 30 * day, "6M": 180 * day, "1Y": 365 * day,
		} {
			s.assertLifetime(s.pastebin("paste", fields{"api_paste_code": "x", "api_paste_expire_date": code}).want(200).itemFromURL(), ttl)
		}
		paste := s.post("/api/api_post.php").multipart(
			field("api_dev_key", "of the old service"), field("api_user_key", s.owner.Key), field("api_option", "paste"),
			field("api_paste_code", "x"), field("api_paste_private", "2"), field("api_paste_expire_date", "N"),
		).want(200).itemFromURL()
		assert.Nil(s, paste.ExpiresAt)
		s.get(paste.RawURL).want(401)
	})

	s.runParallel("pastebin.com: what cannot be honoured is rejected", func(s *suite) {
		paste := func(form fields) *request { return s.pastebin("paste", with(fields{"api_paste_code": "x"}, form)) }
		twice := paste(fields{"api_paste_private": 2})
		for c, status := range map[*request]int{
			paste(fields{"api_paste_expire_date": "B"}): 400, paste(fields{"api_paste_private": 3}): 400, paste(fields{"api_paste_code": ""}): 400,
			paste(fields{"api_paste_private": 2, "api_dev_key": ""}): 401, paste(fields{"api_dev_key": unique("key")}): 401,
			paste(fields{"api_paste_password": "sesame"}): 400, paste(fields{"api_paste_expire": "1H"}): 400,
			twice.body(twice.content + "&api_paste_private=0"): 400, s.pastebin("trends", nil): 400, s.pastebin("delete", nil): 404, s.pastebin("show_paste", nil): 404,
		} {
			assert.Regexp(s, "^Bad API request, ", c.want(status).text)
		}
	})
}

func fileDrops(s *suite) {
	s.runParallel("sprunge and ix.io: the field is the paste, and ix.io's options are honoured", func(s *suite) {
		s.get(s.post("/").multipart(field("sprunge", "text")).want(201).itemFromURL().RawURL).send().wantContent("text")
		paste := s.post("/").multipart(field("f:1", "text"), field("read:1", "1"), field("name:1", "a.go")).want(201).itemFromURL()
		assert.Equal(s, []any{1, "a.go"}, []any{paste.MaxViews, paste.Name})
		s.post("/").multipart(field("f:1", "text"), field("f:2", "more")).wantError(400, "f:2")
	})

	s.runParallel("0x0.st: expires is hours or epoch milliseconds", func(s *suite) {
		file, expiry := part{"file", "text", "a.txt"}, time.Now().Add(3*day).Truncate(time.Millisecond)
		s.assertLifetime(s.post("/").multipart(file, field("expires", "24"), field("secret", "")).want(201).itemFromURL(), day)
		s.assertLifetime(s.post("/").multipart(field("expires", "2"), part{"file", randomBytes(2 * mib), "a.bin"}).want(201).itemFromURL(), 2*time.Hour)
		paste := s.post("/").multipart(file, field("expires", strconv.FormatInt(expiry.UnixMilli(), 10))).want(201).itemFromURL()
		assert.WithinDuration(s, expiry, *paste.ExpiresAt, 0)

		s.post("/").multipart(file, field("expires", strconv.FormatInt(expiry.Unix(), 10))).wantError(400, "expires")
		s.post("/").multipart(field("sprunge", "text"), field("expires", "24")).wantError(400, "unit")
		s.post("/").multipart(field("shorten", uniqueURL()), field("secret", "")).wantError(400, "secret")
	})

	s.runParallel("0x0.st: its way to delete or expire is rejected, and spends no view", func(s *suite) {
		paste := s.paste(fields{"max_views": 1})
		for _, change := range []part{field("delete", ""), field("expires", "1")} {
			s.post(paste.ShortURL).multipart(field("token", paste.Token), change).wantError(400, "DELETE")
		}
		s.post(paste.ShortURL).want(200)
	})

	s.runParallel("transfer.sh: its headers are honoured, and its URL deletes", func(s *suite) {
		made := s.put("/a.txt").header("Max-Days", "2").header("Max-Downloads", "3").header("X-Encrypt-Password", "sesame").body("text").want(201)
		paste := made.itemFromURL()
		s.assertLifetime(paste, 2*day)
		assert.Equal(s, []item.Gate{"max_views", "password"}, paste.Gates)
		assert.Equal(s, 3, paste.MaxViews)
		s.get(made.Header.Get("X-Url-Delete")).want(404)
		s.delete(made.Header.Get("X-Url-Delete")).want(200)
		s.get(apiPath(paste)).want(404)

		for name, value := range map[string]string{"Max-Days": "soon", "Max-Downloads": "0"} {
			s.put("/a.txt").header(name, value).body("text").wantError(400)
		}
		s.put("/a.txt?expires=never").header("Max-Days", "1").body("text").wantError(400, "twice")
	})

	s.runParallel("ShareX: the requests that its files describe get the responses that they expect", func(s *suite) {
		type uploader struct {
			RequestMethod, RequestURL, FileFormName, Data, URL string
			Headers                                            map[string]string
		}
		load := func(kind item.Kind) (u uploader, c *request) {
			file, err := sharex.File(kind, s.BaseURL, s.owner.Key)
			require.NoError(s, err)
			require.NoError(s, json.Unmarshal(file, &u))
			return u, s.request(u.RequestMethod, u.RequestURL).header("Authorization", u.Headers["Authorization"])
		}
		argument := func(syntax, function string) string {
			return strings.TrimSuffix(strings.TrimPrefix(syntax, "{"+function+":"), "}")
		}

		files, c := load(item.Paste)
		made := c.multipart(part{files.FileFormName, "text", "shot.png"}).want(201)
		paste := made.itemFromURL()
		assert.Equal(s, apitypes.Item{ShortURL: made.Header.Get(argument(files.URL, "header")), Owner: s.owner.User}, apitypes.Item{ShortURL: paste.ShortURL, Owner: paste.Owner})

		links, c := load(item.Link)
		target := uniqueURL()
		shortURL, _ := decode[fields](c.body(strings.Replace(links.Data, "{input}", target, 1)).want(201))[argument(links.URL, "json")].(string)
		assert.Equal(s, target, s.destination(shortURL))
	})
}
