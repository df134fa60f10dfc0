//go:build deploy

package deploy_test

import (
	"net/url"
	"os"
	"path"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// startProxy serves an example with TLS on one loopback address, in front of another.
type startProxy func(m machine, public, private string)

var proxies = map[string]startProxy{
	"nginx": func(m machine, public, private string) {
		site := m.example("nginx.conf", "127.0.0.1:8080", private, "listen 443", "listen "+public, "/etc/ssl/snip", m.dir)
		var temporary string
		for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
			temporary += kind + "_temp_path " + m.path(kind) + ";\n"
		}
		config := m.write("nginx.conf", "daemon off; pid nginx.pid; events {} http { access_log off;\n"+temporary+site+"}")
		m.serve(public, "nginx", "-e", "stderr", "-p", m.dir, "-c", config)
	},
	"Caddy": func(m machine, public, private string) {
		// With a certificate of the test's own, so that Caddy asks no authority for one.
		config := m.write("Caddyfile", m.example("Caddyfile", "127.0.0.1:8080", private,
			"\n{\n", "\n{\n admin off\n auto_https off\n",
			"\nsnip.example.com {", "\nhttps://"+public+" {\n bind 127.0.0.1\n tls fullchain.pem privkey.pem"))
		m.serve(public, "caddy", "run", "--config", config, "--adapter", "caddyfile")
	},
}

// example returns a file of this directory, with pairs of old and new text replaced.
func (m machine) example(name string, replacements ...string) string {
	content, err := os.ReadFile(name)
	require.NoError(m.t, err)
	for i := 0; i < len(replacements); i += 2 {
		require.Contains(m.t, string(content), replacements[i])
	}
	return strings.NewReplacer(replacements...).Replace(string(content))
}

func (m machine) testProxy(snip string, start startProxy) {
	m.run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "privkey.pem", "-out", "fullchain.pem",
		"-subj", "/CN=snip", "-addext", "subjectAltName=IP:127.0.0.1")
	public, private := freeAddress(m.t), freeAddress(m.t)
	base := "https://" + public
	m.serve(private, snip, "serve", "--listen", private, "--base-url", base, "--trusted-proxies", "127.0.0.1", "--admin-key", adminKey)
	start(m, public, private)
	m.smokeTest(snip, base)

	const target = "https://example.com/a%2Fb"
	assert.Contains(m.t, m.curl("-X", "POST", base+"/api/v1/shorten/"+url.PathEscape(target)), `"`+target+`"`, "the path arrives as it was sent")

	asAdmin := func(args ...string) string { return m.run(snip, append(args, "--server", base, "--key", adminKey)...) }
	short := asAdmin(target)
	m.curl("--user-agent", "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0", "--header", "CF-IPCountry: AQ", short)
	var visits string
	for deadline := time.Now().Add(time.Minute); !strings.Contains(visits, `"total":1`); time.Sleep(100 * time.Millisecond) {
		require.True(m.t, time.Now().Before(deadline), visits)
		visits = asAdmin("visits", path.Base(short), "--json")
	}
	assert.NotContains(m.t, visits, "AQ", "a visitor cannot name their own country")

	// The block falls on the client, and neither on the proxy nor on whom the client claims to be.
	m.curl("--header", "Authorization: Bearer "+adminKey, "--data", `{"address": "127.0.0.2"}`, base+"/api/v1/blocks")
	for from, status := range map[string]string{"127.0.0.2": "403", "127.0.0.3": "201"} {
		assert.Equal(m.t, status, m.run("curl", "--silent", "--noproxy", "*", "--output", os.DevNull, "--write-out", "%{http_code}",
			"--interface", from, "--header", "X-Forwarded-For: 192.0.2.1", "--data-binary", "text", base+"/"), from)
	}
}
