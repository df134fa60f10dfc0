package cli_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// alterBytes changes every response that carries a paste's bytes, which are told by their length.
// If alter returns fewer, the connection drops after them.
func alterBytes(least int, alter func([]byte) []byte) interceptor {
	return func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		response := httptest.NewRecorder()
		forward.ServeHTTP(response, r)
		maps.Copy(w.Header(), response.Header())
		w.WriteHeader(response.Code)
		body := response.Body.Bytes()
		if len(body) >= least && !strings.HasPrefix(r.URL.Path, "/api/") {
			body = alter(body)
		}
		_, _ = w.Write(body)
	}
}

func hasRange(r *http.Request) bool { return r.Header.Get("Range") != "" }

func TestADroppedDownloadResumesByRange(t *testing.T) {
	s := startServer(t)
	author, content := s.anonymous(t), randomBytes(1, 3<<20)
	author.write("big", content)
	for _, options := range [][]string{nil, {"--encrypt"}, {"--max-views", "1"}} {
		s.intercept(nil)
		url := author.line(append(options, "big")...)
		const step = 1<<20 + 100_000
		s.intercept(alterBytes(step, func(body []byte) []byte { return body[:step] }))

		requireSame(t, content, newUser(t).ok("get", url))
		ranged := s.seen(hasRange)
		require.Equal(t, fmt.Sprintf("bytes=%d-", 2*step), ranged[len(ranged)-1].Header.Get("Range"))
	}
}

func TestAWrongHashFailsAndLeavesNoFile(t *testing.T) {
	s := startServer(t)
	author, reader := s.anonymous(t), newUser(t)
	reader.write("out", "earlier")
	for _, size := range []int{5000, 3 << 20} {
		for _, options := range [][]string{nil, {"--max-views", "1"}} {
			s.intercept(nil)
			url := author.line(append(options, author.write("file", randomBytes(1, size)))...)
			s.intercept(alterBytes(size, func(body []byte) []byte {
				body[size/2]++
				return body
			}))
			require.Contains(t, reader.fails("get", url, "-o", "out"), "SHA-256")
			require.Equal(t, "earlier", reader.read("out"))
			require.Len(t, files(t, reader.home), 1)
		}
	}
}

func TestGatedItemsOpenOnce(t *testing.T) {
	s := startServer(t)
	author, reader := s.anonymous(t), newUser(t)
	for want, input := range map[string]string{"123456": author.write("code", "123456"), "https://example.com/\n": "https://example.com/"} {
		url := author.line(input, "--max-views", "1", "--password", " pä ss ")

		// None of these spends the view.
		require.Equal(t, want, author.ok("get", url))
		require.Zero(t, reader.item("get", url).Revision)
		require.Contains(t, reader.fails("get", url), "needs a password")
		require.Contains(t, reader.fails("get", url, "--password", "wrong"), "password")
		require.Contains(t, reader.fails("get", url, "--password", " pä ss ", "-o", "no/such/place"), "no such file")

		require.Equal(t, want, reader.ok("get", url, "--password", " pä ss "))
		reader.fails("get", url, "--password", " pä ss ")
	}
}

func TestAKeyThatIsMissingOrCutShortSpendsNoView(t *testing.T) {
	url := startServer(t).anonymous(t).line("--content", "secret", "--encrypt", "--max-views", "1")
	require.Contains(t, newUser(t).fails("get", url[:len(url)-5]), "incomplete")
	keyless, _, _ := strings.Cut(url, "#")
	require.Contains(t, newUser(t).fails("get", keyless), "give its whole URL")
	require.Equal(t, "secret", newUser(t).ok("get", url))
}

func TestPrivateItemsOpenForTheirReaders(t *testing.T) {
	s := startServer(t)
	ann, bo, cy := s.member(t, "ann"), s.member(t, "bo"), s.member(t, "cy")
	for want, input := range map[string]string{"ours": ann.write("file", "ours"), "https://example.com/\n": "https://example.com/"} {
		url := ann.line(input, "--readers", "bo")
		require.Equal(t, want, bo.ok("get", url))
		cy.fails("get", url)
		s.anonymous(t).fails("get", url)
	}
}

func TestASendersNameStaysInTheDirectoryAndReplacesNothing(t *testing.T) {
	author, reader := startServer(t).anonymous(t), newUser(t)
	require.NoError(t, os.Mkdir(filepath.Join(reader.home, "in"), 0o700))
	reader.write("in/mine.txt", "mine")
	for name, want := range map[string]string{
		"../../up": "up", ".bashrc": "bashrc", "..": "paste", "a\x1b[2J\n": "a_[2J_", "mine.txt": "mine (1).txt", "отчёт 1.pdf": "отчёт 1.pdf",
	} {
		url := author.line("--content", "theirs", "--encrypt", "--name", name)
		require.Equal(t, "in/"+want, reader.line("get", url, "-o", "in"))
		require.Equal(t, "theirs", reader.read("in/"+want))
	}
	require.Equal(t, "mine", reader.read("in/mine.txt"))
	require.Equal(t, "in/plain.txt", reader.line("get", author.line(author.write("plain.txt", "x")), "-o", "in"))
}
