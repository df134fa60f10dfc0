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

func (b *bench) pages(ctx context.Context) error {
	source, err := goSource(ctx)
	if err != nil {
		return err
	}
	return b.withSnip(ctx, serverCore, func(s *process) error {
		texts := excerpts(source, 200, tenKB)
		ids, err := s.sendAll(ctx, newPastes(texts, "main.go"))
		if err != nil {
			return err
		}
		pages := forEach(ids, func(id string) request { return browse("/p/" + id) })
		first := row{name: "Highlighted page, 10 KB, first view", unit: "/s", against: "chroma alone", target: 1 / 1.2}
		if first.reference, _, err = timed(len(texts), func(i int) error { return highlight(texts[i]) }); err != nil {
			return err
		}
		first.rate, first.p99, err = timed(len(pages), func(i int) error {
			_, err := s.do(ctx, pages[i])
			return err
		})
		if err != nil {
			return err
		}
		first.peak = s.peak()
		first.print()
		return b.compare(ctx, s, load{"Highlighted page, 10 KB, seen before", 0.30, pages}, load{"Home page", 0, []request{browse("/")}})
	})
}

func highlight(text string) error {
	tokens, err := chroma.Coalesce(lexers.Get("go")).Tokenise(text)
	if err != nil {
		return err
	}
	return html.New(html.WithClasses(true), html.WithLineNumbers(true)).Format(io.Discard, styles.Fallback, tokens)
}
