package main

import (
	"cmp"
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
func (b *bench) sweep(ctx context.Context) error {
	for _, count := range []int{10_000, 100_000} {
		if err := b.sweepOf(ctx, count); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) sweepOf(ctx context.Context, count int) error {
	var config server.Config
	data, err := os.MkdirTemp(b.scratch, "data")
	if err := cmp.Or(err, kong.ApplyDefaults(&config)); err != nil {
		return err
	}
	config.Listen, config.Data, config.AdminKey = "127.0.0.1:0", data, adminKey
	var ahead atomic.Int64
	host, err := server.Open(ctx, config, func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) })
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	var serving errgroup.Group
	serving.Go(func() error { return host.Serve(ctx) })
	defer func() { stop(); _ = serving.Wait() }()

	s, log := &process{url: host.URL}, serverLog()
	begun := time.Now()
	ids, err := s.sendAll(ctx, newPastes(generate(2*count, func(i int) string { return log[i : i+1000] }), ""))
	if err != nil {
		return err
	}
	created := rateOf(len(ids), time.Since(begun))
	report := func(name string, work func() error) error {
		rate, _, err := timed(1, func(int) error { return work() })
		if err == nil {
			row{name: fmt.Sprintf(name, humanize.Comma(int64(count))), rate: rate * float64(count), unit: "/s", reference: created, against: "creates"}.print()
		}
		return err
	}
	if err := report("Delete %s pastes", func() error {
		_, err := s.sendAll(ctx, forEach(ids[:count], func(id string) request { return asAdmin(http.MethodDelete, "/api/v1/paste/"+id, "") }))
		return err
	}); err != nil {
		return err
	}
	ahead.Store(int64(config.PasteLife))
	return report("Sweep %s expired pastes", func() error { return host.Sweep(ctx) })
}
