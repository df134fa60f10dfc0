package main

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
)

// A load draws on at most this many requests, which is more than a run sends.
const maxRequests = 1_000_000

// scale imports a store of each size, and then reads it.
func (b *bench) scale(ctx context.Context) {
	for _, count := range b.Links {
		b.withSnip(ctx, serverCore, func(s *process) { b.scaleTo(ctx, s, count) })
	}
}

// code returns a different name for each number, in the form of a generated id.
func code(i int) string {
	const digits = "23456789abcdefghijkmnopqrstuvwxyz"
	name := []byte("1Aa")
	for range 5 {
		name, i = append(name, digits[i%len(digits)]), i/len(digits)
	}
	return string(name)
}

func (b *bench) scaleTo(ctx context.Context, s *process, count int) {
	links := humanize.Comma(int64(count)) + " links: "
	var csv bytes.Buffer
	csv.WriteString("keyword,url,title,timestamp,ip,clicks\n")
	for i := range count {
		csv.WriteString(code(i) + "," + target(i) + ",Item " + strconv.Itoa(i) + "," + time.Unix(1_600_000_000+int64(i), 0).UTC().Format(time.RFC3339) + ",,0\n")
	}
	bulk := func(r row, args ...string) {
		took := b.command(ctx, s, io.Discard, args...)
		r.name, r.unit, r.rate, r.peak = links+args[0], "/s", rateOf(count, took.time), max(took.peak, s.peak())
		r.print()
	}
	bulk(row{reference: 1e6 / 120, against: "(a million in 2 min)", target: 1}, "import", b.writeFile("links.csv", csv.Bytes()))
	uniform := load{links + "redirect, uniform", 0, generate(min(count, maxRequests), func(i int) request { return visit(code(i * max(count/maxRequests, 1))) })}
	if count == 1_000_000 {
		uniform.target = 0.40
	}
	b.compare(ctx, s, append([]load{uniform}, loadsOn(count, links)...)...)
	b.search(ctx, s, links)
	for _, command := range [][]string{{"export"}, {"backup", filepath.Join(b.scratch, "backup"+strconv.Itoa(count))}} {
		if b.Rows.MatchString(links + command[0]) {
			bulk(row{}, command...)
		}
	}
	if uniform.target == 0 || b.Sustain == 0 {
		return
	}
	// A short run ends before most of its visits are compacted into counts. This one compacts as fast as it journals.
	uniform.name += ", sustained"
	b.compareBy(ctx, s, uniform, plan{runs: 1, warmUp: b.Sustain, timed: 4 * b.Duration})
}

// search sends one request at a time, since many at once would outlast a run.
func (b *bench) search(ctx context.Context, s *process, links string) {
	rate, p99 := timed(30, func(int) { s.do(ctx, asAdmin(http.MethodGet, "/api/v1/items?q=absent", "")) })
	row{name: links + "one page of a search that finds nothing", unit: "/s", rate: rate, p99: p99, peak: s.peak()}.print()
}

// loadsOn returns the loads without a target for a store of so many imported links. Their names begin with links.
func loadsOn(count int, links string) []load {
	random := rand.New(rand.NewPCG(1, 1))
	popular := rand.NewZipf(random, 1.1, 1, uint64(count-1))
	skewed := generate(maxRequests, func(int) request { return visit(code(int(popular.Uint64()))) })
	mixed := append(newLinks(maxRequests/100, noOptions), skewed[:maxRequests*9/100]...)
	return []load{
		{links + "redirect, skewed", 0, skewed},
		{links + "redirect, skewed, with 10% creates", 0, append(skewed[:20:20], mixed...)},
		{links + "create a link", 0, newLinks(1000, noOptions)},
		{links + "list 50", 0, []request{asAdmin(http.MethodGet, "/api/v1/items", "")}},
	}
}
