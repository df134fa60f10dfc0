package durability

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"snip/shared/format/apitypes"
)

const adminKey = "the-admin-key-of-these-tests"

var buildDir string

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "snip-durability-*"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(buildDir) //nolint:errcheck // The system tidies what is left.
	m.Run()
}

var build = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-o", buildDir, "snip/cmd/snip").CombinedOutput()
})

// serveCommand returns "snip serve" on a data directory, with no limits on anonymous writes.
func serveCommand(t *testing.T, data string) *exec.Cmd {
	output, err := build()
	require.NoError(t, err, "%s", output)
	command := exec.CommandContext(t.Context(), filepath.Join(buildDir, "snip"), "serve", "--listen=127.0.0.1:0",
		"--data", data, "--admin-key", adminKey, "--anonymous-rate=0", "--anonymous-daily=0")
	command.Env = []string{}
	return command
}

// process is a running server.
type process struct {
	*exec.Cmd
	url    string
	client *http.Client
	wait   func() (logged string, err error)
}

func start(t *testing.T, data string) *process {
	p := &process{Cmd: serveCommand(t, data), client: &http.Client{
		Transport:     &http.Transport{MaxIdleConnsPerHost: clients},
		CheckRedirect: followSignedURLs,
	}}
	stderr, err := p.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, p.Start())

	logs := bufio.NewReader(stderr)
	first, _ := logs.ReadString('\n')
	for strings.Contains(first, `"level":"WARN"`) {
		first, _ = logs.ReadString('\n')
	}
	rest := make(chan []byte, 1)
	go func() {
		logged, _ := io.ReadAll(logs)
		rest <- logged
	}()
	p.wait = sync.OnceValues(func() (string, error) {
		defer p.client.CloseIdleConnections()
		return string(<-rest), p.Wait()
	})
	t.Cleanup(func() { _, _ = p.wait() }) // the test's context has ended it by now

	var serving struct {
		URL string `json:"url"`
	}
	require.NoError(t, json.Unmarshal([]byte(first), &serving), first)
	p.url = serving.URL
	return p
}

// stop sends SIGTERM, and requires a clean exit.
func (p *process) stop(t *testing.T) {
	require.NoError(t, p.Process.Signal(syscall.SIGTERM))
	logged, err := p.wait()
	require.NoError(t, err, logged)
}

func followSignedURLs(next *http.Request, via []*http.Request) error {
	if next.URL.Host != via[0].URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// statusError is a whole response that is an error. Any other error means that no response came.
type statusError struct {
	status int
	body   string
}

func (r statusError) Error() string { return fmt.Sprint(r.status, " ", r.body) }

// call sends one request, and never repeats it.
func (p *process) call(method, path, credential string, body []byte) ([]byte, error) {
	return p.stream(method, path, credential, bytes.NewReader(body))
}

func (p *process) stream(method, path, credential string, body io.Reader) ([]byte, error) {
	request, err := http.NewRequest(method, p.url+strings.TrimPrefix(path, p.url), body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", browser)
	if credential != "" {
		request.Header.Set("Authorization", "Bearer "+credential)
	}
	response, err := p.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		err = statusError{response.StatusCode, string(content)}
	}
	return content, err
}

// callJSON returns the response as an upload, which has every field of an item too.
func (p *process) callJSON(method, path, credential string, fields map[string]any) (out apitypes.Upload, err error) {
	body, err := json.Marshal(fields)
	if err == nil {
		body, err = p.call(method, path, credential, body)
	}
	if err == nil {
		err = json.Unmarshal(body, &out)
	}
	return out, err
}

func (p *process) createLink(target string) (apitypes.Upload, error) {
	return p.callJSON(http.MethodPost, "/api/v1/urls", "", map[string]any{"url": target})
}

// putPaste returns the id of a paste that it makes through the raw route.
func (p *process) putPaste(query string, content io.Reader) (string, error) {
	shortURL, err := p.stream(http.MethodPut, "/"+query, "", content)
	return filepath.Base(strings.TrimSpace(string(shortURL))), err
}
