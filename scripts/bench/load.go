package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

const connections = 32

//go:embed load.lua
var loadScript []byte

// load is requests that wrk sends at random.
type load struct {
	name     string
	target   float64
	requests []request
}

func (l load) rest() time.Duration {
	if r := l.requests[0]; r.method == http.MethodGet && r.header().Get("Authorization") == "" {
		return idleAfterVisits
	}
	return idleAfterWrites
}

// plan is how a load is applied.
type plan struct {
	runs          int
	warmUp, timed time.Duration
}

// compare applies each load to snip and to bare net/http in turn, and prints the medians.
func (b *bench) compare(ctx context.Context, s *process, loads ...load) error {
	for _, l := range loads {
		p := plan{runs: 3, timed: b.Duration}
		if l.target == 0 {
			p = plan{runs: 1, timed: min(b.Duration, 2*time.Second)}
		}
		if err := b.compareBy(ctx, s, l, p); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) compareBy(ctx context.Context, s *process, l load, p plan) (err error) {
	if !b.Rows.MatchString(l.name) {
		return nil
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", l.name, err)
		}
	}()
	// wrk counts only statuses from 400 as failures, so a sample is checked in full.
	var a response
	for _, r := range l.requests[:min(len(l.requests), 20)] {
		var err error
		if a, err = s.do(ctx, r); err != nil {
			return err
		}
	}
	bare, err := b.startBare(ctx, a)
	if err != nil {
		return err
	}
	defer bare.stop()
	if err := b.saveRequests(l.requests); err != nil {
		return err
	}

	out := row{name: l.name, unit: "/s", against: "bare", target: l.target}
	var rates, references []float64
	s.peak()
	for range p.runs {
		reference, _, err := b.wrk(ctx, bare, p.timed)
		if err := cmp.Or(err, s.warm()); err != nil {
			return err
		}
		if p.warmUp > 0 {
			if _, _, err := b.wrk(ctx, s, p.warmUp); err != nil {
				return err
			}
		}
		rate, p99, err := b.wrk(ctx, s, p.timed)
		if err != nil {
			return err
		}
		rates, references, out.p99 = append(rates, rate), append(references, reference), max(out.p99, p99)
		s.awaitIdle(l.rest()) // or what it is still storing would slow the reference
	}
	out.rate, out.reference, out.peak = median(rates), median(references), s.peak()
	out.print()
	return nil
}

func (b *bench) saveRequests(requests []request) error {
	var all, one bytes.Buffer
	for _, r := range requests {
		one.Reset()
		r.writeTo(&one)
		fmt.Fprintf(&all, "%d\n%s", one.Len(), one.Bytes())
	}
	return cmp.Or(
		os.WriteFile(filepath.Join(b.scratch, "requests"), all.Bytes(), 0o600),
		os.WriteFile(filepath.Join(b.scratch, "load.lua"), loadScript, 0o600),
	)
}

func (b *bench) wrk(ctx context.Context, s *process, duration time.Duration) (rate float64, p99 time.Duration, err error) {
	cmd := exec.CommandContext(ctx, "taskset", "-c", loadCore, "wrk", "--threads=1", "--connections="+strconv.Itoa(connections),
		fmt.Sprintf("--duration=%.0fs", duration.Seconds()), "--timeout=30s", "--script=load.lua", s.url, "--", "requests", strconv.Itoa(rand.N(1<<30)))
	var summary bytes.Buffer
	cmd.Dir, cmd.Stderr = b.scratch, &summary
	if err := cmd.Run(); err != nil {
		return 0, 0, fmt.Errorf("wrk: %w: %s", err, summary.Bytes())
	}
	var requests, failures int
	var took time.Duration
	if _, err := fmt.Fscan(&summary, &requests, &took, &p99, &failures); err != nil {
		return 0, 0, fmt.Errorf("read wrk's summary: %w", err)
	}
	if failures > 0 {
		return 0, 0, fmt.Errorf("%d of %d requests failed", failures, requests)
	}
	return rateOf(requests, took*time.Microsecond), p99 * time.Microsecond, nil
}
