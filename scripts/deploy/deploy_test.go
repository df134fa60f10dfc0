//go:build deploy

// Package deploy_test installs snip as a user would, and runs the examples of this directory.
package deploy_test

import (
	"bytes"
	"crypto/rand"
	"debug/buildinfo"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const adminKey = "the-admin-key-of-these-tests"

// machine is an empty directory outside the checkout.
type machine struct {
	t   *testing.T
	dir string
}

func (m machine) command(name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(m.t.Context(), name, args...)
	command.Dir = m.dir
	command.Env = append(os.Environ(), "SNIP_CONFIG_DIR="+m.dir, "SSL_CERT_FILE="+m.path("fullchain.pem"), "CURL_CA_BUNDLE="+m.path("fullchain.pem"))
	return command
}

func (m machine) path(name string) string { return filepath.Join(m.dir, name) }

func (m machine) output(command *exec.Cmd) string {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	require.NoError(m.t, err, "%s\n%s", command, &stderr)
	return strings.TrimSpace(string(stdout))
}

func (m machine) run(name string, args ...string) string { return m.output(m.command(name, args...)) }

// build runs a tool with the caller's own environment, which it may need to fetch modules.
func (m machine) build(name string, args ...string) {
	command := m.command(name, args...)
	command.Env = nil
	m.output(command)
}

// serve starts a server, and waits until it listens. It is stopped with the test.
func (m machine) serve(address, name string, args ...string) {
	var output bytes.Buffer
	command := m.command(name, args...)
	command.Env = append(command.Env, "HOME="+m.dir, "XDG_CONFIG_HOME="+m.dir, "XDG_DATA_HOME="+m.dir)
	command.Stdout, command.Stderr = &output, &output
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	require.NoError(m.t, command.Start())
	m.t.Cleanup(func() {
		_ = command.Wait() // reports that the context ended
		m.t.Log(output.String())
	})
	require.Eventually(m.t, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}, time.Minute, 20*time.Millisecond)
}

func (m machine) write(name, content string) string {
	require.NoError(m.t, os.WriteFile(m.path(name), []byte(content), 0o600))
	return m.path(name)
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { require.NoError(t, listener.Close()) }()
	return listener.Addr().String()
}

func checkout(t *testing.T) string {
	dir, err := filepath.Abs("../..")
	require.NoError(t, err)
	return dir
}

func (m machine) curl(args ...string) string {
	return m.run("curl", append([]string{"--silent", "--show-error", "--fail-with-body", "--noproxy", "*"}, args...)...)
}

// smokeTest shortens a link, and shares a file both ways that a large one can go.
func (m machine) smokeTest(snip, base string) {
	const target = "https://example.com/a%20b//c%2Fd?q=x+y"
	short := m.run(snip, "--server", base, target)
	assert.Equal(m.t, target, m.curl("--write-out", "%{redirect_url}", short))

	content := strings.Repeat(rand.Text(), 400_000) // over one part, and under the anonymous limit
	file := m.write("dump.txt", content)
	assert.True(m.t, content == m.curl("--location", m.curl("--upload-file", file, base+"/")), "by curl")
	assert.True(m.t, content == m.run(snip, "get", "--server", base, m.run(snip, "--server", base, file)), "by snip")
}

func (m machine) serveAndSmokeTest(snip string) {
	address := freeAddress(m.t)
	m.serve(address, snip, "serve", "--listen", address)
	m.smokeTest(snip, "http://"+address)
}

func TestInstallFromAClone(t *testing.T) {
	m := machine{t, t.TempDir()}
	m.build("git", "clone", "--quiet", "file://"+checkout(t), "clone")
	m.build("env", "GOBIN="+m.dir, "CGO_ENABLED=0", "go", "install", "-C", "clone", "-trimpath", "./cmd/snip")
	require.NoError(t, os.RemoveAll(m.path("clone")))
	m.serveAndSmokeTest(m.path("snip"))
}

func TestInstallFromAnArchive(t *testing.T) {
	m, name := machine{t, t.TempDir()}, "snip-1.2.3-"+runtime.GOOS+"-"+runtime.GOARCH
	m.build(filepath.Join(checkout(t), "scripts/dist.sh"), ".", "1.2.3", runtime.GOOS+"/"+runtime.GOARCH)
	m.run("shasum", "-a", "256", "--check", "SHA256SUMS")
	m.run("tar", "-xzf", name+".tar.gz")
	snip := m.path(name + "/snip")
	assert.Equal(t, "snip 1.2.3", m.run(snip, "--version"))
	m.serveAndSmokeTest(snip)
	t.Run("licences", func(t *testing.T) { checkLicences(t, m.path(name)) })

	for proxy, start := range proxies {
		t.Run("behind "+proxy, func(t *testing.T) { machine{t, t.TempDir()}.testProxy(snip, start) })
	}
}

// checkLicences compares an unpacked archive's notices with the modules that its binary says it was built from.
func checkLicences(t *testing.T, dir string) {
	licence, err := os.ReadFile(filepath.Join(dir, "LICENSE"))
	require.NoError(t, err)
	assert.Contains(t, string(licence), "The snip authors")

	notices, err := os.ReadFile(filepath.Join(dir, "THIRD_PARTY_NOTICES"))
	require.NoError(t, err)
	build, err := buildinfo.ReadFile(filepath.Join(dir, "snip"))
	require.NoError(t, err)
	require.NotEmpty(t, build.Deps)
	want := []string{"==== Go " + build.GoVersion + ": LICENSE\n\nCopyright 2009 The Go Authors", ": NOTICE.txt\n\nAWS SDK for Go"}
	for _, module := range build.Deps {
		want = append(want, "==== "+module.Path+" "+module.Version+": ")
	}
	for _, text := range want {
		assert.True(t, bytes.Contains(notices, []byte(text)), "the notices lack %q", text)
	}
}
