package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

// row is one figure beside its reference. Both are rates, so that a higher ratio is always better.
type row struct {
	name            string
	rate, reference float64
	unit, against   string
	target          float64 // the least ratio that is aimed for; 0 for none
	p99             time.Duration
	peak            int64 // bytes of memory
}

func printHeading(section string) {
	fmt.Printf("\n### %s\n\n| Operation | snip | Reference | Ratio | Target | p99 | Peak memory |\n|---|--:|--:|--:|--:|--:|--:|\n", section)
}

func (r row) print() {
	var rate, reference, ratio, target, p99, peak string
	if r.rate > 0 {
		rate = figure(r.rate) + r.unit
	}
	if r.reference > 0 {
		reference, ratio = figure(r.reference)+" "+r.against, fmt.Sprintf("%.2g", r.rate/r.reference)
	}
	if r.target > 0 {
		if target = fmt.Sprintf("%.2f", r.target); r.rate/r.reference < r.target {
			target += " missed"
		}
	}
	if r.p99 > 0 {
		p99 = fmt.Sprintf("%.1f ms", r.p99.Seconds()*1000)
	}
	if r.peak > 0 {
		peak = fmt.Sprintf("%d MB", r.peak/1e6)
	}
	fmt.Printf("| %s | %s | %s | %s | %s | %s | %s |\n", r.name, rate, reference, ratio, target, p99, peak)
}

func figure(n float64) string {
	if n < 100 {
		return fmt.Sprintf("%.3g", n)
	}
	return humanize.Comma(int64(n))
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func rateOf(count int, took time.Duration) float64 { return float64(count) / took.Seconds() }

// timed runs work count times, and returns its rate and its 99th percentile.
func timed(count int, work func(i int)) (rate float64, p99 time.Duration) {
	return summarize(generate(count, func(i int) time.Duration {
		begun := time.Now()
		work(i)
		return time.Since(begun)
	}))
}

func summarize(times []time.Duration) (rate float64, p99 time.Duration) {
	var total time.Duration
	for _, t := range times {
		total += t
	}
	return rateOf(len(times), total), slices.Sorted(slices.Values(times))[len(times)*99/100]
}
