package cli_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

func TestFilesPipesAndURLsComeBackExactly(t *testing.T) {
	s := startServer(t)
	author, reader := s.anonymous(t), newUser(t)
	const odd, target = "\xef\xbb\xbfa\r\n\x00\xe9\x1b[31m", "https://example.com/a%20b?q=x+y,z#top"

	urls := strings.Fields(author.ok(author.write("a,b: c.txt", "text\n"), author.write("caf\xe9", odd), target))
	require.Len(t, urls, 3)
	require.Equal(t, "text\n", reader.ok("get", urls[0]))
	require.Equal(t, "a,b: c.txt", reader.item("get", urls[0]).Name)
	require.Equal(t, odd, reader.ok("get", urls[1]))
	require.Equal(t, target, reader.line("get", urls[2]))

	require.Equal(t, "piped", reader.ok("get", author.pipe(strings.NewReader("piped"))))
	require.Equal(t, "given", author.ok("get", author.item("--content", "given").ID))
	require.Equal(t, "file", reader.ok("get", author.line(author.write("todo:today", "file"))))
}

func TestEveryOptionReachesTheServer(t *testing.T) {
	ann := startServer(t).member(t, "ann").with("TZ=Asia/Tokyo")

	link := ann.item("https://example.com/", "--alias", "Café", "--expires", "2130-01-01 09:00", "--starts", "2129-01-01",
		"--max-views", "3", "--password-file", ann.write("pw", "secret\n"), "--private", "--readers", "bo,cy", "--editors", "di",
		"--title", "Menu", "--tags", "a", "--tag", "b", "--permanent", "--forward-query")
	require.Equal(t, "Café", link.ID)
	require.Equal(t, time.Date(2130, 1, 1, 0, 0, 0, 0, time.UTC), *link.ExpiresAt)
	require.Equal(t, time.Date(2128, 12, 31, 15, 0, 0, 0, time.UTC), link.Starts)
	require.Equal(t, []item.Gate{item.GateMaxViews, item.GatePassword, item.GatePrivate}, link.Gates)
	require.Equal(t, []any{3, []string{"bo", "cy"}, []string{"di"}, "Menu", []string{"a", "b"}, true, true},
		[]any{link.MaxViews, link.Readers, link.Editors, link.Title, link.Tags, link.Permanent, link.ForwardQuery})

	require.Equal(t, "https://example.org/", ann.item("--url", "example.com", "-e", "1h", "--fallback-url", "https://example.org/").FallbackURL)
	require.Equal(t, ann.line("--reuse", "https://example.com/r"), ann.line("--reuse", "https://example.com/r"))
	paste := ann.item("--content", "x", "--name", "main.txt", "--language", "go", "--expires", "never")
	require.Equal(t, []any{"main.txt", "go", (*time.Time)(nil)}, []any{paste.Name, paste.Language, paste.ExpiresAt})
}

func TestMistakesAreNamedAndMakeNothing(t *testing.T) {
	s := startServer(t)
	ann := s.member(t, "ann")
	file := ann.write("file", "x")
	for want, args := range map[string][]string{
		`did you mean "snip get"`:        {"gte", "abc"},
		`did you mean "snip ls"`:         {"list"},
		"https://example.com/x":          {"example.com/x"},
		`no file or command "missing.md`: {file, "missing.md"},
		`did you mean "--expires"`:       {"--expirse", "1h", file},
		"is a directory":                 {"."},
		"the input is empty":             {},
		"has no unit":                    {"--expires", "5", file},
		"the password is empty":          {"--password", "", file},
		"only one item":                  {"--alias", "a", file, file},
		"encrypted: this field":          {"--encrypt", "https://example.com/"},
		"permanent: this field":          {"--permanent", file},
		"only one of":                    {"--content", "x", file},
		"connection refused":             {"--server", "http://" + freeAddress(t), file},
		"must be an origin":              {"--server", s.URL + "/p", file},
	} {
		assert.Contains(t, ann.fails(args...), want)
	}
	require.Empty(t, ann.ok("ls"))
}

func TestALostResponseToACreateMakesOneItem(t *testing.T) {
	s := startServer(t)
	ann := s.member(t, "ann")
	for i, input := range []string{"https://example.com/", ann.write("small", "x"), ann.write("large", randomBytes(1, 3<<20))} {
		s.interceptOnce(method(http.MethodPost), loseResponse)
		created := ann.item(input)
		require.NotEmpty(t, created.Token)
		posts := s.seen(method(http.MethodPost))
		require.Equal(t, posts[0].URL, posts[1].URL)
		require.Len(t, decodeLines[apitypes.Item](ann, "ls"), i+1)
	}
}

func TestRetryAfterIsObeyed(t *testing.T) {
	s := startServer(t)
	limit := func(seconds string) interceptor {
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set("Retry-After", seconds)
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}
	s.interceptOnce(method(http.MethodPost), limit("1"))
	r := s.anonymous(t).run(nil, "--content", "x")
	require.Zero(t, r.status)
	require.Contains(t, r.stderr, "trying again in 1s")

	s.interceptOnce(method(http.MethodPost), limit("7200"))
	require.Contains(t, s.anonymous(t).fails("--content", "x"), "try again in 2h")
}

func TestEncryptedPastesHideContentNameAndKey(t *testing.T) {
	s := startServer(t)
	author, reader := s.anonymous(t), newUser(t)
	for i, content := range []string{"top secret", randomBytes(1, partSize+1)} {
		name := fmt.Sprintf("plans %d.txt", i)
		paste := author.item("--encrypt", author.write(name, content))
		bare, key, _ := strings.Cut(paste.ShortURL, "#")
		require.True(t, paste.Encrypted)
		require.Empty(t, paste.Name)
		require.Greater(t, paste.Size, int64(len(content)))

		require.Equal(t, name, reader.line("get", "-o", ".", paste.ShortURL))
		requireSame(t, content, reader.read(name))
		requireSame(t, content, author.ok("get", paste.ID))
		require.Contains(t, reader.fails("get", bare), "give its whole URL")
		require.Contains(t, reader.fails("get", bare+"#"+key[:20]), "incomplete")
		require.Contains(t, reader.fails("get", bare+"#"+strings.Repeat("A", 43)), "the key is wrong")
		require.Empty(t, s.seen(func(r *http.Request) bool { return strings.Contains(fmt.Sprint(r.URL, r.Header), key) }))

		// A server that responds with plaintext of its own is not believed.
		require.Contains(t, reader.fails("get", author.line("--content", "forged")+"#"+key), "not in snip's encrypted format")
	}
}

func TestTokensAreRememberedPrivatelyByConcurrentCommands(t *testing.T) {
	author := startServer(t).anonymous(t)
	urls := make([]string, 12)
	var commands sync.WaitGroup
	for i := range urls {
		commands.Go(func() { urls[i] = author.run(nil, "--content", "x").stdout })
	}
	commands.Wait()

	saved := files(t, author.config())
	require.Len(t, saved, len(urls))
	for _, path := range append(saved, author.config(), filepath.Dir(saved[0])) {
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Zero(t, info.Mode().Perm()&0o077, path)
	}
	author.ok(append([]string{"rm"}, urls...)...)
	require.Empty(t, files(t, author.config()))
}

func TestATokenThatCannotBeSavedIsShown(t *testing.T) {
	s := startServer(t)
	homeless := s.anonymous(t).with("SNIP_CONFIG_DIR=")
	r := homeless.run(nil, homeless.write("large", randomBytes(1, 3<<20)))
	require.Zero(t, r.status, r.stderr)
	_, token, found := strings.Cut(r.stderr, "--key ")
	require.True(t, found, r.stderr)
	homeless.ok("rm", r.stdout, "--key", token)
}

func TestEveryOptionHasAFlag(t *testing.T) {
	u := newUser(t)
	// These follow from the input, and from --encrypt.
	implied := []string{"content_base64", "size", "encrypted"}
	for command, uses := range map[string][]item.Use{"create": {item.NewLink, item.NewPaste}, "edit": {item.EditLink, item.EditPaste}} {
		help := u.ok(command, "--help")
		for field := range reflect.TypeFor[item.Options]().Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if slices.ContainsFunc(uses, item.LookupOption(name).AppliesTo) && !slices.Contains(implied, name) {
				assert.Regexp(t, `--(\[no-\])?`+strings.ReplaceAll(name, "_", "-")+`[= ]`, help, command)
			}
		}
	}
}

func TestHelpListsFlagsInTheOrderOfTheOptions(t *testing.T) {
	assert.Regexp(t, `(?s)--starts=.*--\[no-\]paused.*--max-views=.*--password=.*--\[no-\]private.*--url=.*--\[no-\]permanent.*--fallback-url=`,
		newUser(t).ok("create", "--help"))
}
