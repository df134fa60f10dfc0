package render

import (
	"html/template"
	"strconv"
	"strings"
)

// Past this many lines or spans, an element for each would stall the browser.
const (
	maxNumberedLines = 20_000
	maxSpans         = 100_000
)

// A parser would turn a bare CR into LF, and Copy would no longer give the source.
var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;")

// listing builds the content of a pre element from runs of text.
type listing struct {
	out      strings.Builder
	numbered bool // whether each line gets an element, with the id L1, L2...
	line     int
	inLine   bool
	class    string // of the open span
	spans    int
}

func newListing(text string) *listing {
	l := &listing{numbered: countLines(text) <= maxNumberedLines}
	l.out.Grow(2 * len(text))
	return l
}

// write adds text in a span of the given class, or bare when that is empty.
func (l *listing) write(class, text string) {
	if !l.numbered {
		l.writeRun(class, text)
		return
	}
	for piece := range strings.Lines(text) {
		if !l.inLine {
			l.line++
			l.inLine = true
			l.out.WriteString(`<span id="L` + strconv.Itoa(l.line) + `">`)
		}
		l.writeRun(class, piece)
		if strings.HasSuffix(piece, "\n") {
			l.endLine()
		}
	}
}

func (l *listing) writeRun(class, text string) {
	if l.spans >= maxSpans {
		class = ""
	}
	if text != "" {
		l.setClass(class)
		_, _ = escaper.WriteString(&l.out, text) // a Builder cannot fail
	}
}

func (l *listing) setClass(class string) {
	if class == l.class {
		return
	}
	if l.class != "" {
		l.out.WriteString("</span>")
	}
	if l.class = class; class != "" {
		l.spans++
		l.out.WriteString(`<span class="`)
		l.out.WriteString(class)
		l.out.WriteString(`">`)
	}
}

func (l *listing) endLine() {
	l.setClass("")
	if l.inLine {
		l.inLine = false
		l.out.WriteString("</span>")
	}
}

func (l *listing) html() template.HTML {
	l.endLine()
	return template.HTML(l.out.String())
}
