package cli_test

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

// screen is a command on a terminal.
type screen struct {
	*bufio.Reader
	keys *os.File
	cmd  *exec.Cmd
}

func (u *user) onTerminal(args ...string) screen {
	cmd := u.command(args...)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 100})
	require.NoError(u.t, err)
	u.t.Cleanup(func() { _ = terminal.Close() })
	return screen{bufio.NewReader(terminal), terminal, cmd}
}

func (s screen) waitFor(t *testing.T, text string) {
	for shown := ""; !strings.HasSuffix(shown, text); {
		r, _, err := s.ReadRune()
		require.NoError(t, err, shown)
		shown += string(r)
	}
}

func (s screen) press(t *testing.T, keys string) {
	_, err := s.keys.WriteString(keys)
	require.NoError(t, err)
}

// rest returns what is shown until the command ends.
func (s screen) rest() string {
	shown, _ := io.ReadAll(s) // a terminal ends in an error
	_ = s.cmd.Wait()
	return string(shown)
}

func TestNoEscapeReachesATerminal(t *testing.T) {
	s := startServer(t)
	admin := s.admin(t)
	const hostile = "a\x1b]0;title\x07\u009b2J\rb\n"
	url := admin.line("--content", hostile, "--encrypt")
	require.Equal(t, "a␛]0;title␇\ufffd2Jb\r\n", admin.onTerminal("get", url).rest())
	require.Contains(t, admin.onTerminal("get", admin.line(admin.write("image", randomBytes(1, 100)))).rest(), "--output")

	s.intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if r.Method != http.MethodGet {
			w.WriteHeader(http.StatusBadRequest)
		}
		_, _ = io.WriteString(w, `{"detail": "\u001b[2J\u009b", "items": [{"title": "\u001b[2J\u009b"}]}`)
	})
	for _, args := range [][]string{{"ls"}, {"ls", "--json"}, {"--content", "x"}} {
		shown := admin.onTerminal(args...).rest()
		require.Contains(t, shown, "[2J")
		require.False(t, strings.ContainsAny(shown, "\x1b\u009b"), shown)
	}
}

func TestAOneViewFileIsNotLostOnATerminal(t *testing.T) {
	s := startServer(t)
	author, content := s.anonymous(t), randomBytes(1, 100)
	for _, encrypt := range []string{"--encrypt=false", "--encrypt"} {
		reader := s.anonymous(t)
		shown := reader.onTerminal("get", author.line(author.write("keys.p12", content), "--max-views", "1", encrypt)).rest()
		saved := files(t, reader.home)
		require.Len(t, saved, 1)
		require.Contains(t, shown, saved[0])
		requireSame(t, content, reader.read(strings.TrimPrefix(saved[0], reader.home)))
	}
	require.Equal(t, "héllo", s.anonymous(t).onTerminal("get", author.line("--content", "héllo", "--max-views", "1")).rest())
}

func TestPasswordsAreAskedFor(t *testing.T) {
	author := startServer(t).anonymous(t)
	creating := author.onTerminal("--content", "opened", "-P", "--alias", "vault")
	for _, prompt := range []string{"Password: ", "Again: "} {
		creating.waitFor(t, prompt)
		creating.press(t, "sesame\n")
	}
	require.Contains(t, creating.rest(), "/p/vault")

	reader := newUser(t, author.env...)
	opening := reader.onTerminal("get", "vault")
	opening.waitFor(t, "Password: ")
	opening.press(t, "sesame\n")
	require.Contains(t, opening.rest(), "opened")

	leaving := reader.onTerminal("get", "vault")
	leaving.waitFor(t, "Password: ")
	leaving.press(t, "\x03")
	leaving.rest()
	require.Equal(t, 130, leaving.cmd.ProcessState.ExitCode())
}

func TestAnUploadShowsProgressOnlyOnATerminal(t *testing.T) {
	s := startServer(t)
	author := s.anonymous(t)
	require.Empty(t, author.run(nil, author.write("big", randomBytes(1, 3<<20))).stderr)

	shown := make(chan struct{})
	s.interceptOnce(isPart, func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		<-shown
		forward.ServeHTTP(w, r)
	})
	uploading := author.onTerminal("big", "--qr")
	func() {
		defer close(shown)
		uploading.waitFor(t, " of 3.0 MiB")
	}()
	require.Regexp(t, `(?s)/p/\w+\r\n.*█▀▀▀▀▀█`, uploading.rest())
}

func TestNothingToShareShowsHelp(t *testing.T) {
	require.Contains(t, newUser(t).onTerminal().rest(), "snip notes.md")
}
