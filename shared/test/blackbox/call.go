package blackbox

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

const (
	browserAgent = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
	previewAgent = "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"
	urlEncoded   = "application/x-www-form-urlencoded"
)

// call is a request in the making. It can be sent more than once.
type call struct {
	s       *session
	method  string
	url     string
	headers http.Header
	content string
	hasty   bool
}

// call begins a request to a path on the service, or to a whole URL.
func (s *session) call(method, address string) *call {
	if strings.HasPrefix(address, "/") {
		address = s.BaseURL + address
	}
	return &call{s: s, method: method, url: address, headers: http.Header{}}
}

func (s *session) get(address string) *call    { return s.call("GET", address) }
func (s *session) post(address string) *call   { return s.call("POST", address) }
func (s *session) put(address string) *call    { return s.call("PUT", address) }
func (s *session) delete(address string) *call { return s.call("DELETE", address) }

func (c *call) header(name, value string) *call {
	c.headers.Set(name, value)
	return c
}

// as sends a key or token, or none for anonymous.
func (c *call) as(credential string) *call {
	if credential == anonymous {
		c.headers.Del("Authorization")
		return c
	}
	return c.header("Authorization", "Bearer "+credential)
}

func (c *call) inBrowser() *call {
	return c.header("User-Agent", browserAgent).header("Accept", "text/html,application/xhtml+xml,*/*;q=0.8")
}

// impatient makes a 429 the answer. Other calls wait as they are told, and try again.
func (c *call) impatient() *call {
	c.hasty = true
	return c
}

func (c *call) body(content string) *call {
	c.content = content
	return c
}

func (c *call) json(value any) *call {
	data, err := json.Marshal(value, json.Deterministic(true))
	require.NoError(c.s, err)
	return c.header("Content-Type", "application/json").body(string(data))
}

func (c *call) form(form fields) *call {
	values := url.Values{}
	for name, value := range form {
		values.Set(name, fmt.Sprint(value))
	}
	return c.header("Content-Type", urlEncoded).body(values.Encode())
}

// part is one part of a multipart form, and a file if it has a file name.
type part struct{ name, content, file string }

func field(name, content string) part { return part{name: name, content: content} }

func (c *call) multipart(parts ...part) *call {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for _, p := range parts {
		if p.file == "" {
			require.NoError(c.s, form.WriteField(p.name, p.content))
			continue
		}
		w, err := form.CreateFormFile(p.name, p.file)
		require.NoError(c.s, err)
		_, err = io.WriteString(w, p.content)
		require.NoError(c.s, err)
	}
	require.NoError(c.s, form.Close())
	return c.header("Content-Type", form.FormDataContentType()).body(body.String())
}

// send returns the answer, having checked what must hold for every answer.
func (c *call) send() *answer {
	c.s.Helper()
	return together(c)[0]
}

// want sends the call, and requires one of the statuses.
func (c *call) want(statuses ...int) *answer {
	c.s.Helper()
	a := c.send()
	require.Contains(c.s, statuses, a.StatusCode, "%s", a)
	return a
}

// refused requires an error whose message has the given words.
func (c *call) refused(status int, words ...string) *answer {
	c.s.Helper()
	a := c.want(status)
	for _, word := range words {
		require.Contains(c.s, strings.ToLower(a.message()), strings.ToLower(word), "%s", a)
	}
	return a
}

// together sends calls at the same moment.
func together(calls ...*call) []*answer {
	s := calls[0].s
	s.Helper()
	answers := make([]*answer, len(calls))
	var group errgroup.Group
	for i, c := range calls {
		group.Go(func() (err error) {
			answers[i], err = c.exchange()
			return err
		})
	}
	require.NoError(s, group.Wait())
	for _, a := range answers {
		a.checkUniversals()
	}
	return answers
}

func (c *call) exchange() (*answer, error) {
	for deadline := time.Now().Add(patience); ; {
		a, err := c.exchangeOnce()
		if err != nil || a.StatusCode != http.StatusTooManyRequests || c.hasty {
			return a, err
		}
		seconds, err := strconv.Atoi(a.Header.Get("Retry-After"))
		wait := time.Duration(seconds) * time.Second
		if err != nil || time.Now().Add(wait).After(deadline) {
			return nil, fmt.Errorf("cannot wait for Retry-After %q: %s", a.Header.Get("Retry-After"), a)
		}
		time.Sleep(wait)
	}
}

func (c *call) exchangeOnce() (*answer, error) {
	// Cleanups send calls too, after the test's own context has ended.
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	r, err := http.NewRequestWithContext(ctx, c.method, c.url, strings.NewReader(c.content))
	if err != nil {
		return nil, err
	}
	r.Header = c.headers.Clone()
	if len(c.content) > mib {
		r.Header.Set("Expect", "100-continue") // as curl does, so that an early refusal is not lost in a broken pipe
	}
	response, err := c.s.client.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return &answer{s: c.s, Response: response, text: string(body)}, err
}
