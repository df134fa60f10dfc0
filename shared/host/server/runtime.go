package server

import (
	"context"
	"log"
	"log/slog"
	"os"
	"regexp"
	"runtime/debug"
	runtimemetrics "runtime/metrics"
	"strings"
	"time"
)

// minMemoryLimit is how much memory the garbage collector trades for speed while little is in use.
const minMemoryLimit = 200 << 20

// tuneGC steers the garbage collector until ctx ends, unless the operator has a setting of their own.
// Its limit stays half as much again as what is in use, since near a fixed limit it would run without pause.
func tuneGC(ctx context.Context) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(400)
	inUse := []runtimemetrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}, {Name: "/memory/classes/metadata/other:bytes"},
	}
	repeat(ctx, "tune the garbage collector", time.Second, func(context.Context) error {
		runtimemetrics.Read(inUse)
		var bytes int64
		for _, sample := range inUse {
			bytes += int64(sample.Value.Uint64())
		}
		debug.SetMemoryLimit(max(minMemoryLimit, bytes+bytes/2))
		return nil
	})
}

// serverLog takes net/http's own messages, such as of a panic, without the client's address that they quote.
func serverLog() *log.Logger { return log.New(addressRedactor{}, "", 0) }

var peerAddress = regexp.MustCompile(`(\d+\.\d+\.\d+\.\d+|\[[^\]\s]*:[^\]\s]*\]):\d+`)

type addressRedactor struct{}

func (addressRedactor) Write(line []byte) (int, error) {
	slog.Error("the HTTP server reports a problem", "error", peerAddress.ReplaceAllString(strings.TrimSpace(string(line)), "(address)"))
	return len(line), nil
}
