// Package render turns the text of a paste into HTML: highlighted code, coloured logs and Markdown.
// Everything that it returns is escaped, and holds no script and no inline style.
package render

import (
	"cmp"
	"context"
	"errors"
	"html/template"
	"runtime"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v3"
)

// Budget is the longest that a visitor should wait for colours.
const Budget = 300 * time.Millisecond

// Text beyond these sizes could not be done within the budget, so it is not tried.
const (
	maxRichBytes = 256 << 10
	maxLineBytes = 16 << 10
)

// Source is text, and the hints that choose how it is shown.
type Source struct {
	Text     string
	Name     string
	Language string
}

// Result is a rendered source.
type Result struct {
	Language string // for people to read
	Lines    int
	// Code is the content of a pre element. Its textContent is exactly the source.
	Code template.HTML
	// Prose is the rendered document, when the source is Markdown.
	Prose template.HTML
	// Simplified is set when the source was too costly, and is shown as plain text.
	Simplified bool
	// TimedOut is set when that was for want of time or of a free worker, so that another try may do better.
	TimedOut bool
}

// Renderer bounds the time and the processors that rendering may take.
type Renderer struct {
	budget  time.Duration
	workers chan struct{}
}

// New returns a renderer that leaves half of the processors to other requests.
func New(budget time.Duration) *Renderer {
	return &Renderer{budget: budget, workers: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2))}
}

var errTooCostly = errors.New("the text is too costly to render")

// Render always succeeds: what cannot be done within the budget comes back as plain text.
func (r *Renderer) Render(src Source) Result {
	// HTML can carry neither NUL nor invalid UTF-8.
	text := strings.ReplaceAll(strings.ToValidUTF8(src.Text, "\uFFFD"), "\x00", "\uFFFD")
	result := Result{Language: PlainText, Lines: countLines(text)}
	var work job
	if isTerminalOutput(src.Language, text) {
		result.Language = "Terminal output"
		work = func(context.Context) richText { return richText{code: terminal(text)} }
	} else if lexer := chooseLexer(src.Language, src.Name, text); lexer != nil {
		result.Language, result.Simplified = lexer.Config().Name, tooCostly(text)
		work = func(ctx context.Context) richText { return renderRich(ctx, lexer, text) }
	}
	if work != nil && !result.Simplified {
		rich := r.withinBudget(work)
		if rich.err == nil {
			result.Code, result.Prose = rich.code, rich.prose
			return result
		}
		result.Simplified, result.TimedOut = true, errors.Is(rich.err, context.DeadlineExceeded)
	}
	code := newListing(text)
	code.write("", text)
	result.Code = code.html()
	return result
}

type richText struct {
	code, prose template.HTML
	err         error
}

type job func(context.Context) richText

// withinBudget renders on a worker. A regular expression cannot be interrupted, so the caller may
// leave first; the worker stays taken until the work really ends, which keeps the bound true.
func (r *Renderer) withinBudget(work job) richText {
	select {
	case r.workers <- struct{}{}:
	case <-time.After(r.budget / 2):
		return richText{err: context.DeadlineExceeded}
	}
	// Not the request's context: the result is shared, and one visitor who leaves must not spoil it.
	ctx, cancel := context.WithTimeout(context.Background(), r.budget)
	defer cancel()

	done := make(chan richText, 1)
	go func() {
		rich := work(ctx)
		<-r.workers
		done <- rich
	}()
	select {
	case rich := <-done:
		return rich
	case <-ctx.Done():
		return richText{err: ctx.Err()}
	}
}

func renderRich(ctx context.Context, lexer chroma.Lexer, text string) (rich richText) {
	defer func() {
		if recover() != nil { // how chroma reports a faulty grammar, and how a lexer and goldmark are stopped
			rich.err = cmp.Or(ctx.Err(), errTooCostly)
		}
	}()
	code := newListing(text)
	if rich.err = highlight(ctx, code, lexer, text); rich.err != nil {
		return rich
	}
	rich.code = code.html()
	if lexer == findLexer("markdown") {
		rich.prose, rich.err = markdown(ctx, text)
	}
	return rich
}

func tooCostly(text string) bool {
	if len(text) > maxRichBytes {
		return true
	}
	for line := range strings.Lines(text) {
		if len(line) > maxLineBytes {
			return true
		}
	}
	return false
}

func countLines(text string) int {
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}
