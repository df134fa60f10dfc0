// Command bench measures snip through each interface, every figure beside a reference from the same run.
// It needs Linux, two cores, wrk and taskset.
package main

import (
	"context"
	"os"
	"os/signal"
	"regexp"
	"time"

	"github.com/alecthomas/kong"
)

// bench is the flags, and the state of one run.
type bench struct {
	Snip     string         `help:"The binary to measure." default:"bin/snip" type:"path"`
	Only     *regexp.Regexp `help:"Run only the sections that match: http, pages, scale, sizes, cli, sweep, functions." default:"."`
	Rows     *regexp.Regexp `help:"Within those, apply only the loads whose names match." default:"."`
	Duration time.Duration  `help:"Length of one run of a load that has a target; the others take 2s at most." default:"5s"`
	Links    []int          `help:"Sizes of store for the scale section." default:"100000,1000000"`
	Sustain  time.Duration  `help:"How long a million links are visited before the sustained row is timed; 0 leaves it out." default:"9m"`
	Bare     string         `hidden:"" help:"Serve the response in this file, as the reference."`

	scratch string
}

func main() {
	var b bench
	cli := kong.Parse(&b)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx)
	stop()
	cli.FatalIfErrorf(err)
}

func (b *bench) run(ctx context.Context) (err error) {
	if b.Bare != "" {
		return try("bare", func() { serveBare(b.Bare) })
	}
	if b.scratch, err = os.MkdirTemp("", "snip-bench"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.scratch) }()

	for _, section := range []struct {
		name string
		run  func(context.Context)
	}{
		{"http", b.http}, {"pages", b.pages}, {"scale", b.scale}, {"sizes", b.sizes}, {"cli", b.cli}, {"sweep", b.sweep}, {"functions", b.functions},
	} {
		if b.Only.MatchString(section.name) {
			printHeading(section.name)
			if err := try(section.name, func() { section.run(ctx) }); err != nil {
				return err
			}
		}
	}
	return nil
}
