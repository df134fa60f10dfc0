package main

import (
	"context"
	"io"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/formatters/html"
	"github.com/alecthomas/chroma/v3/lexers"
	"github.com/alecthomas/chroma/v3/styles"
)

func browse(path string) request {
	return get(path).with("Accept", "text/html,*/*", "Accept-Encoding", "gzip, br")
}

func (b *bench) pages(ctx context.Context) {
	texts := excerpts(goSource(ctx), 200, tenKB)
	b.withSnip(ctx, serverCore, func(s *process) {
		ids := s.sendAll(ctx, newPastes(texts, "main.go"))
		pages := forEach(ids, func(id string) request { return browse("/p/" + id) })
		first := row{name: "Highlighted page, 10 KB, first view", unit: "/s", against: "chroma alone", target: 1 / 1.2}
		first.reference, _ = timed(len(texts), func(i int) { highlight(texts[i]) })
		first.rate, first.p99 = timed(len(pages), func(i int) { s.do(ctx, pages[i]) })
		first.peak = s.peak()
		first.print()
		b.compare(ctx, s, load{"Highlighted page, 10 KB, seen before", 0.30, pages}, load{"Home page", 0, []request{browse("/")}})
	})
}

func highlight(text string) {
	tokens := must(chroma.Coalesce(lexers.Get("go")).Tokenise(text))
	check(html.New(html.WithClasses(true), html.WithLineNumbers(true)).Format(io.Discard, styles.Fallback, tokens))
}
