package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/alecthomas/kong"
	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"snip/shared/host/server"
)

// sweep times the erasure of expired pastes, and deletions, against the creates that made them.
// The server is in this process, since only from here can its clock be moved.
func (b *bench) sweep(ctx context.Context) {
	b.sweepOf(ctx, 10_000)
	b.sweepOf(ctx, 100_000)
}

func (b *bench) sweepOf(ctx context.Context, count int) {
	var config server.Config
	check(kong.ApplyDefaults(&config))
	config.Listen, config.Data, config.AdminKey = "127.0.0.1:0", must(os.MkdirTemp(b.scratch, "data")), adminKey
	var ahead atomic.Int64
	host := must(server.Open(ctx, config, func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }))
	ctx, stop := context.WithCancel(ctx)
	var serving errgroup.Group
	serving.Go(func() error { return host.Serve(ctx) })
	defer func() { stop(); _ = serving.Wait() }()

	s, log := &process{url: host.URL}, serverLog()
	begun := time.Now()
	ids := s.sendAll(ctx, newPastes(generate(2*count, func(i int) string { return log[i : i+1000] }), ""))
	created := rateOf(len(ids), time.Since(begun))
	report := func(name string, work func()) {
		rate, _ := timed(1, func(int) { work() })
		row{name: fmt.Sprintf(name, humanize.Comma(int64(count))), rate: rate * float64(count), unit: "/s", reference: created, against: "creates"}.print()
	}
	report("Delete %s pastes", func() {
		s.sendAll(ctx, forEach(ids[:count], func(id string) request { return asAdmin(http.MethodDelete, "/api/v1/paste/"+id, "") }))
	})
	ahead.Store(int64(config.PasteLife))
	report("Sweep %s expired pastes", func() { check(host.Sweep(ctx)) })
}
