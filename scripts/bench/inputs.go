package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// goSource returns a few megabytes of code that nothing here was tuned to: Go's own.
func goSource(ctx context.Context) string {
	root := must(exec.CommandContext(ctx, "go", "env", "GOROOT").Output())
	var source strings.Builder
	for _, pattern := range []string{"net/http/*.go", "go/types/*.go"} {
		for _, file := range must(filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "src", pattern))) {
			source.Write(must(os.ReadFile(file)))
		}
	}
	return source.String()
}

// excerpts returns different pieces of a text, each of about size bytes and starting a line.
func excerpts(text string, count, size int) []string {
	return generate(count, func(i int) string {
		_, rest, _ := strings.Cut(text[i*((len(text)-2*size)/count):], "\n\n")
		return strings.ToValidUTF8(rest[:min(size, len(rest))], "")
	})
}

// serverLog returns some megabytes in the manner of an access log.
func serverLog() string {
	random := rand.New(rand.NewPCG(1, 1))
	var log strings.Builder
	for at := time.Unix(1_800_000_000, 0).UTC(); log.Len() < 4<<20; at = at.Add(time.Duration(random.IntN(1e8))) {
		fmt.Fprintf(&log, "%s INFO request=%016x path=/orders/%d status=200 took=%dms\n", at.Format(time.RFC3339Nano), random.Uint64(), random.IntN(1e5), random.IntN(900))
	}
	return log.String()
}

func randomBytes() io.Reader { return rand.NewChaCha8([32]byte{}) }

// repeatReader repeats a text for ever.
type repeatReader struct{ text, rest string }

func (r *repeatReader) Read(p []byte) (int, error) {
	if r.rest == "" {
		r.rest = r.text
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

func target(i int) string {
	return fmt.Sprintf("https://shop.example.com/catalogue/%d/item?utm_source=newsletter&utm_campaign=%x", i, uint32(i)*2654435761)
}

// saveFile writes size bytes of a source, and syncs them so that they do not slow what is timed next.
func saveFile(path string, source io.Reader, size int64) {
	file := must(os.Create(path))
	must(io.CopyN(file, source, size))
	check(cmp.Or(file.Sync(), file.Close()))
}

// writeFile writes a file in the run's temporary directory, and returns its path.
func (b *bench) writeFile(name string, content []byte) string {
	path := filepath.Join(b.scratch, name)
	check(os.WriteFile(path, content, 0o600))
	return path
}
