package render

import (
	"context"
	"html"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alecthomas/chroma/v3"
	chromahtml "github.com/alecthomas/chroma/v3/formatters/html"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// slowRenderer runs out of time only in a loop, however slow the machine.
var slowRenderer = New(time.Minute)

var spanTags = regexp.MustCompile(`</?span[^>]*>`)

func requireSameText(t *testing.T, text string, result Result) {
	t.Helper()
	bare := spanTags.ReplaceAllString(string(result.Code), "")
	require.NotContains(t, bare, "<")
	require.NotContains(t, bare, "\r")
	require.Equal(t, text, html.UnescapeString(bare))
	require.Equal(t, strings.Count(string(result.Code), "<span"), strings.Count(string(result.Code), "</span>"))
}

const trickyText = "\n\\n `x` </textarea><script>alert(1)</script> {{.}} &amp;\r\n\"open\rstring\n\ttab é 🍕"

func TestEveryLanguageKeepsTheText(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 1)), append(strings.Split("\n\n  \t\raé0\"'`\\/*#<>()[]{}$%&;:,.=-+!?@^~_|", ""), "<<EOF", "```", "<?", "/*", "${")
	for _, language := range Languages() {
		sources := []Source{{Text: trickyText, Language: language}, {Text: "```" + language + "\n" + trickyText + "\n```\n", Language: "markdown"}}
		for range 5 {
			var noise strings.Builder
			for range 20 {
				noise.WriteString(pieces[random.IntN(len(pieces))])
			}
			sources = append(sources, Source{Text: noise.String(), Language: language})
		}
		for _, source := range sources {
			result := slowRenderer.Render(source)
			require.False(t, result.TimedOut, "%s does not finish %q", language, source.Text)
			requireSameText(t, source.Text, result)
		}
	}
}

func FuzzCodeKeepsTheText(f *testing.F) {
	f.Add(trickyText)
	f.Add("\x1b[1;38;5;196mred\x1b[m\r\x1b]8;;http://x\x1b\\a\x1b(B\x1b[48;2;1;2\x1b")
	f.Add("#!/usr/bin/env -S python3 -u\nprint(1)")
	f.Fuzz(func(t *testing.T, text string) {
		shown := strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
		requireSameText(t, shown, slowRenderer.Render(Source{Text: text}))
	})
}

func TestLanguageComesFromOptionThenNameThenContent(t *testing.T) {
	for want, sources := range map[string][]Source{
		"Go":              {{Name: "main.go"}, {Name: "x.py", Language: "golang"}, {Text: "// x\r\npackage main\r\n"}, {Name: "A.GO", Language: "unheard-of"}},
		"Python":          {{Text: "#!/usr/bin/env python3\nx"}, {Text: "def f(x):\n  pass"}, {Language: "py"}},
		"Bash":            {{Text: "#!/bin/sh -e\nls"}, {Name: ".bashrc"}},
		"Docker":          {{Name: "Dockerfile"}, {Name: "Dockerfile.dev"}, {Text: "FROM debian\nRUN ls"}},
		"JSON":            {{Text: ` {"a": [1]}`}},
		"YAML":            {{Text: "jobs:\n  test:\n"}, {Name: "ci.yml"}},
		"C":               {{Text: "#include <stdio.h>"}, {Name: "a.h"}},
		"SQL":             {{Text: "SELECT a\nFROM b"}},
		"Diff":            {{Text: "@@ -1 +1 @@\n-package a\n+package b"}},
		"markdown":        {{Text: "# Notes\n\n- one"}, {Name: "README.md"}},
		"Terminal output": {{Text: "\x1b[31mred", Name: "ci.txt"}, {Text: "\x1b[31mred", Language: "text"}},
		PlainText:         {{Text: "Dear all,\nplease import this: [x]"}, {Text: "package main", Name: "a.txt"}, {Text: "{}", Language: "text"}},
	} {
		for _, source := range sources {
			assert.Equal(t, want, slowRenderer.Render(source).Language, "%+v", source)
		}
	}
	for _, c := range heuristics() {
		assert.NotNil(t, findLexer(c.language), c.language)
	}
}

func TestLinesAreNumberedAndTokensColoured(t *testing.T) {
	result := slowRenderer.Render(Source{Text: "/* a\nb */ func", Language: "go"})
	assert.Equal(t, 2, result.Lines)
	assert.EqualValues(t, `<span id="L1"><span class="c">/* a`+"\n"+`</span></span>`+
		`<span id="L2"><span class="c">b */</span> <span class="k">func</span></span>`, result.Code)
}

func TestTerminalShowsColoursAndHidesEscapes(t *testing.T) {
	hidden := regexp.MustCompile(`<span class="esc">[^<]*</span>|^<span id="L1">|</span>$`)
	for text, want := range map[string]string{
		"\x1b[1;31mFAIL\x1b[0m ok":                         `<span class="fg1 bold">FAIL</span> ok`,
		"\x1b[92;44ma\x1b[39mb\x1b[mc":                     `<span class="fg2 bg4">a</span><span class="bg4">b</span>c`,
		"\x1b[38;5;46;4ma":                                 `<span class="fg2 underline">a</span>`,
		"\x1b[38;2;250;200;0ma\x1b[38:2::0:0:255mb":        `<span class="fg3">a</span><span class="fg4">b</span>`,
		"10%\r\x1b[K100%\r\n":                              "100%&#13;\n",
		"\x1b[m\x1b]8;;http://x\x1b\\link\x1b]0;t\a\x1b(B": "link",
	} {
		assert.Equal(t, want, hidden.ReplaceAllString(string(slowRenderer.Render(Source{Text: text}).Code), ""), "%q", text)
	}
}

func TestCostlyTextIsPlain(t *testing.T) {
	for name, source := range map[string]Source{
		"minified":        {Text: strings.Repeat("var a=1;", 64_000), Language: "js"},
		"long":            {Text: strings.Repeat("a = 1\n", 100_000), Language: "js"},
		"wide table":      {Text: strings.Repeat("|a", 4000) + "\n" + strings.Repeat("|-", 4000) + "\n" + strings.Repeat("a\n", 4000), Language: "md"},
		"reused long URL": {Text: "[a]: /" + strings.Repeat("x", 10_000) + "\n\n" + strings.Repeat("[a]\n", 1000), Language: "md"},
	} {
		result := slowRenderer.Render(source)
		assert.True(t, result.Simplified, name)
		assert.False(t, result.TimedOut, name)
		assert.Empty(t, result.Prose, name)
		requireSameText(t, source.Text, result)
	}
}

// stuck is a lexer in a regular expression that will not end.
type stuck struct {
	chroma.Lexer
	release chan struct{}
}

func (s stuck) Tokenise(string, ...chroma.TokeniseOption) (iter.Seq[chroma.Token], error) {
	<-s.release
	panic("a faulty grammar")
}

func TestALexerThatLoopsIsStoppedAtTheDeadline(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	// The rule steps back after every second match, and yields no token.
	matches := 0
	loop := chroma.MutatorFunc(func(state *chroma.LexerState) error {
		if matches++; matches == 100 {
			cancel()
		}
		state.Pos %= 2
		return nil
	})
	lexer := chroma.MustNewLexer(&chroma.Config{}, func() chroma.Rules { return chroma.Rules{"root": {{Pattern: ".", Mutator: loop}}} })
	require.ErrorIs(t, renderRich(ctx, lexer, "abc").err, context.Canceled)
	assert.Equal(t, 100, matches)
}

func TestAStuckLexerHoldsItsWorkerButNotItsCaller(t *testing.T) {
	renderer := &Renderer{budget: 200 * time.Millisecond, workers: make(chan struct{}, 1)}
	lexer := stuck{release: make(chan struct{})}
	rich := renderer.withinBudget(func(ctx context.Context) richText { return renderRich(ctx, lexer, "x") })
	require.ErrorIs(t, rich.err, context.DeadlineExceeded)

	source := Source{Text: "func", Language: "go"}
	assert.True(t, renderer.Render(source).TimedOut)

	close(lexer.release)
	renderer.budget = time.Hour
	assert.False(t, renderer.Render(source).Simplified)
}

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		"|a|\n|-:|\n|b|":                        `<td align="right">b</td>`,
		"- [x] ~~done~~":                        `<input aria-label="Done" checked="" disabled="" type="checkbox"> <del>done</del>`,
		"```go\nfunc\n```":                      `<code class="language-go"><span class="k">func</span>`,
		"![cat](https://example.com/c.png)":     `<a href="https://example.com/c.png">cat</a>`,
		"[![ci](//example.com/b.svg)](/builds)": `<a href="/builds"><em>ci</em></a>`,
		"![cat](&#47;/example.com/c.png)":       `<a href="//example.com/c.png">cat</a>`,
		"![cat](///example.com/c.png)":          `<a href="///example.com/c.png">cat</a>`,
		"![cat](http:example.com/c.png)":        `<a href="http:example.com/c.png">cat</a>`,
		"[*![ci](//example.com/b)*](/y)":        `<a href="/y"><em><em>ci</em></em></a>`,
		"![cat](/p/cat/raw)":                    `<img src="/p/cat/raw" alt="cat">`,
		"\uFEFF# Title":                         `<h1>Title</h1>`,
		"```\"><script>\n```":                   `class="language-&#34;&gt;&lt;script&gt;"`,
	} {
		assert.Contains(t, slowRenderer.Render(Source{Text: source, Language: "md"}).Prose, want)
	}
	for _, source := range []string{
		"<script>alert(1)</script>", "a <img src=x onerror=alert(1)>", "[a](javascript:alert(1))", "[a](JavaScript&colon;alert(1))",
		"<javascript:alert(1)>", "![a](javascript://x/%0Aalert(1))", "[a](data:text/html,alert(1))",
	} {
		prose := slowRenderer.Render(Source{Text: source, Language: "md"}).Prose
		require.NotEmpty(t, prose)
		assert.NotRegexp(t, `<script|<img|="[^"]*alert`, prose)
	}
}

func TestCacheBuildsAPageOnce(t *testing.T) {
	cache := NewCache[string]()
	var builds atomic.Int32
	var readers sync.WaitGroup
	for range 20 {
		readers.Go(func() {
			page, err := cache.Get(t.Context(), "key", func(context.Context) (Page, error) {
				builds.Add(1)
				return Page{Gzipped: []byte("page")}, nil
			})
			assert.NoError(t, err)
			assert.Equal(t, "page", string(page.Gzipped))
		})
	}
	readers.Wait()
	assert.EqualValues(t, 1, builds.Load())
}

// BenchmarkFirstView sets rendering and compressing 10 KB of Go beside chroma's own lexer and formatter.
func BenchmarkFirstView(b *testing.B) {
	source, err := os.ReadFile("render_test.go")
	require.NoError(b, err)
	text := strings.Repeat(string(source), 2)[:10_000]
	b.Run("snip", func(b *testing.B) {
		for b.Loop() {
			_, err := Gzip(func(w io.Writer) error {
				_, err := io.WriteString(w, string(slowRenderer.Render(Source{Text: text}).Code))
				return err
			})
			require.NoError(b, err)
		}
	})
	b.Run("chroma", func(b *testing.B) {
		formatter := chromahtml.New(chromahtml.WithClasses(true), chromahtml.WithLineNumbers(true))
		for b.Loop() {
			tokens, err := findLexer("go").Tokenise(text)
			require.NoError(b, err)
			require.NoError(b, formatter.Format(io.Discard, chroma.MustNewStyle("none", nil), tokens))
		}
	})
}

func TestOnlyLinksThatLeaveThePageOpenInANewTab(t *testing.T) {
	prose, err := markdown(t.Context(), "[out](https://example.com/) [in](#top) `<a href=\"x\">`")
	require.NoError(t, err)
	assert.EqualValues(t, `<p><a target="_blank" rel="noopener" href="https://example.com/">out</a> <a href="#top">in</a> `+
		"<code>&lt;a href=&quot;x&quot;&gt;</code></p>\n", LinksInNewTab(prose))
}
