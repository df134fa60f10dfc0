package cli_test

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"snip/shared/format/apitypes"
)

const (
	adminKey = "the-admin-key-of-these-tests"
	partSize = 5 << 20
	timeout  = time.Minute
)

// binary is the compiled snip, which is both the server and the client of these tests.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "snip-cli-test-*")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // The system tidies what is left.
	binary = filepath.Join(dir, "snip")
	if out, err := exec.Command("go", "build", "-ldflags", "-X main.version=9.8.7", "-o", binary, "snip/cmd/snip").CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, out)
	}
	m.Run()
}

// server is "snip serve" behind a proxy, in which a test can watch and break exchanges.
type server struct {
	URL    string // the proxy's, and the base of every URL that the server gives out
	direct string
	data   string

	mu       sync.Mutex
	hook     interceptor
	requests []*http.Request
}

type interceptor func(w http.ResponseWriter, r *http.Request, forward http.Handler)

func startServer(t *testing.T, env ...string) *server {
	t.Helper()
	address := freeAddress(t)
	s := &server{direct: "http://" + address, data: t.TempDir()}
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	forward.ErrorLog = log.New(io.Discard, "", 0)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.Clone(r.Context()))
		hook := s.hook
		s.mu.Unlock()
		if hook == nil {
			forward.ServeHTTP(w, r)
		} else {
			hook(w, r, forward)
		}
	}))
	s.URL = proxy.URL

	var output bytes.Buffer
	serve := exec.Command(binary, "serve", "--listen", address, "--data", s.data)
	serve.Env = append([]string{"SNIP_ADMIN_KEY=" + adminKey, "SNIP_BASE_URL=" + s.URL, "SNIP_ANONYMOUS_LARGEST=1GiB"}, env...)
	serve.Stdout, serve.Stderr = &output, &output
	require.NoError(t, serve.Start())
	t.Cleanup(func() {
		proxy.Close()
		forward.Transport.(*http.Transport).CloseIdleConnections()
		require.NoError(t, serve.Process.Signal(syscall.SIGTERM))
		require.NoError(t, serve.Wait(), &output)
	})
	forward.Transport = &http.Transport{}
	require.Eventually(t, func() bool {
		resp, err := http.Get(s.direct + "/-/health")
		return err == nil && resp.Body.Close() == nil
	}, timeout, 10*time.Millisecond)
	return s
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { require.NoError(t, listener.Close()) }()
	return listener.Addr().String()
}

// intercept replaces the proxy's behaviour, and clears its record of requests.
func (s *server) intercept(hook interceptor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook, s.requests = hook, nil
}

// interceptOnce has handle serve the first request that matches.
func (s *server) interceptOnce(matches func(*http.Request) bool, handle interceptor) {
	var once sync.Once
	s.intercept(func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		first := false
		if matches(r) {
			once.Do(func() { first = true })
		}
		if first {
			handle(w, r, forward)
		} else {
			forward.ServeHTTP(w, r)
		}
	})
}

func (s *server) seen(matches func(*http.Request) bool) []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r *http.Request) bool { return !matches(r) })
}

func method(name string) func(*http.Request) bool {
	return func(r *http.Request) bool { return r.Method == name }
}

func hasCredential(r *http.Request) bool { return r.Header.Get("Authorization") != "" }

// loseResponse lets the server act, and breaks its response off.
func loseResponse(w http.ResponseWriter, r *http.Request, forward http.Handler) {
	forward.ServeHTTP(httptest.NewRecorder(), r)
	_, _ = w.Write([]byte("{"))
	panic(http.ErrAbortHandler)
}

// user has a home, a working directory and an environment of their own.
type user struct {
	t    *testing.T
	home string
	env  []string
}

func newUser(t *testing.T, env ...string) *user { return &user{t, t.TempDir(), env} }

func (s *server) anonymous(t *testing.T) *user { return newUser(t, "SNIP_SERVER="+s.URL) }

func (s *server) admin(t *testing.T) *user { return s.anonymous(t).with("SNIP_KEY=" + adminKey) }

func (s *server) member(t *testing.T, name string) *user {
	return s.anonymous(t).with("SNIP_KEY=" + s.admin(t).line("keys", "create", name))
}

func (u *user) with(env ...string) *user { return &user{u.t, u.home, slices.Concat(u.env, env)} }

func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir = u.home
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "SNIP_CONFIG_DIR=" + u.config(), "TMPDIR=" + u.home}, u.env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the terminal of whoever runs the tests
	return cmd
}

func (u *user) config() string { return filepath.Join(u.home, "config") }

type result struct {
	stdout, stderr string
	status         int
}

func (u *user) run(stdin io.Reader, args ...string) result {
	var stdout, stderr strings.Builder
	cmd := u.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		stderr.WriteString(err.Error())
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// pipe returns the standard output of a command that must succeed.
func (u *user) pipe(stdin io.Reader, args ...string) string {
	u.t.Helper()
	r := u.run(stdin, args...)
	require.Zero(u.t, r.status, r.stderr)
	return r.stdout
}

func (u *user) ok(args ...string) string {
	u.t.Helper()
	return u.pipe(nil, args...)
}

func (u *user) line(args ...string) string {
	u.t.Helper()
	return strings.TrimSuffix(u.ok(args...), "\n")
}

// fails returns the standard error of a command that must fail, and print no result.
func (u *user) fails(args ...string) string {
	u.t.Helper()
	r := u.run(nil, args...)
	require.Positive(u.t, r.status, r.stderr)
	require.Empty(u.t, r.stdout)
	return r.stderr
}

func decodeLines[T any](u *user, args ...string) (rows []T) {
	u.t.Helper()
	for line := range strings.Lines(u.ok(append(args, "--json")...)) {
		var row T
		require.NoError(u.t, json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	return rows
}

func (u *user) item(args ...string) apitypes.Item {
	u.t.Helper()
	items := decodeLines[apitypes.Item](u, args...)
	require.Len(u.t, items, 1)
	return items[0]
}

// write makes a file in the user's working directory, and returns its name.
func (u *user) write(name, content string) string {
	require.NoError(u.t, os.WriteFile(filepath.Join(u.home, name), []byte(content), 0o700))
	return name
}

func (u *user) read(name string) string {
	content, err := os.ReadFile(filepath.Join(u.home, name))
	require.NoError(u.t, err)
	return string(content)
}

// files returns the paths of the files under a directory.
func files(t *testing.T, dir string) (paths []string) {
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func randomBytes(seed byte, size int) string {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(content)
	return string(content)
}

// requireSame compares bytes that are too many to print.
func requireSame(t *testing.T, want, got string) {
	t.Helper()
	require.True(t, want == got, fmt.Sprintf("%d bytes came back for %d", len(got), len(want)))
}
