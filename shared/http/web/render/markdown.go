package render

import (
	"context"
	"html/template"
	"io"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/text"
)

// A short document can expand without bound: by repeating a long reference, or by padding the rows of a wide table.
const (
	maxProseBytes = 2 << 20
	maxTableCells = 200_000
)

// markdown renders CommonMark with tables, strikethrough and task lists.
// goldmark's defaults drop raw HTML and script URLs.
func markdown(ctx context.Context, source string) (template.HTML, error) {
	if mostTableCells(source) > maxTableCells {
		return "", errTooCostly
	}
	input := []byte(strings.TrimPrefix(source, "\uFEFF"))
	document := parser.New(
		parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser(), extension.NewTaskListItemParser()),
	).Parse(input)
	linkRemoteImages(document, input)

	var out cappedWriter
	err := html.New(
		html.WithExtensions(
			extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.NewStrikethroughHTMLRenderer(),
			extension.NewTaskListItemHTMLRenderer(),
		),
		html.WithNodeRenderer(ast.KindCodeBlock, codeBlocks(ctx)),
	).Render(&out, input, document)
	// The only inputs are the boxes of a task list.
	return template.HTML(strings.ReplaceAll(out.html.String(), "<input ", `<input aria-label="Done" `)), err
}

// outwardLink finds the start of a link that leaves the page. In rendered Markdown every other "<" is escaped.
var outwardLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<a (href="[^#])`) })

// LinksInNewTab returns rendered Markdown whose links leave the page open.
func LinksInNewTab(prose template.HTML) template.HTML {
	return template.HTML(outwardLink().ReplaceAllString(string(prose), `<a target="_blank" rel="noopener" $1`))
}

// mostTableCells supposes that every line is a row as wide as the widest before it in its block.
func mostTableCells(source string) (cells int) {
	widest := 0
	for line := range strings.Lines(source) {
		if widest = max(widest, strings.Count(line, "|")); strings.Trim(line, " \t\r\n") == "" {
			widest = 0
		}
		cells += widest
	}
	return cells
}

type cappedWriter struct{ html strings.Builder }

// Write panics when full, since goldmark carries on after a write fails.
func (w *cappedWriter) Write(p []byte) (int, error) {
	if w.html.Len()+len(p) > maxProseBytes {
		panic(errTooCostly)
	}
	return w.html.Write(p)
}

// linkRemoteImages turns images from other origins into links: loading one would tell its host who is reading.
func linkRemoteImages(document ast.Node, source []byte) {
	var remote []*ast.Image
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if image, ok := node.(*ast.Image); ok && entering && mayBeRemote(image.Destination.Value(source)) {
			remote = append(remote, image)
		}
		return ast.WalkContinue, nil
	})
	for _, image := range remote {
		var placeholder ast.Node = ast.NewEmphasis() // for a badge, which is in a link already
		if !inLink(image) {
			placeholder = ast.NewLink(image.Destination, ast.WithLinkTitle(image.Title))
		}
		if !image.HasChildren() {
			placeholder.AppendChild(ast.NewText(text.NewSingleLineValueFromString("image", text.IdentityDecoder)))
		}
		for image.HasChildren() {
			placeholder.AppendChild(image.FirstChild())
		}
		image.Parent().ReplaceChild(image, placeholder)
	}
}

// mayBeRemote goes by the form of an address, since browsers find a host where net/url finds none.
func mayBeRemote(address string) bool {
	u, err := url.Parse(address)
	return err != nil || u.Scheme != "" && u.Scheme != "data" || strings.HasPrefix(address, "//")
}

func inLink(node ast.Node) bool {
	return node != nil && (node.Kind() == ast.KindLink || inLink(node.Parent()))
}

// codeBlocks highlights those that name their language.
func codeBlocks(ctx context.Context) html.NodeRenderer {
	return html.NodeRendererFunc(func(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		block := node.(*ast.CodeBlock)
		language, named := block.Language(source)
		content := string(block.Value.Bytes(source))
		var code listing
		if lexer := findLexer(language); lexer == nil {
			code.write("", content)
		} else if err := highlight(ctx, &code, lexer, content); err != nil {
			return ast.WalkStop, err
		}
		class := when(named, ` class="language-`+template.HTMLEscapeString(language)+`"`)
		_, err := io.WriteString(w, "<pre><code"+class+">"+string(code.html())+"</code></pre>\n")
		return ast.WalkSkipChildren, err
	})
}
