package main

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// cost is what one command took.
type cost struct {
	time time.Duration
	peak int64
}

// command runs snip as a client of s.
func (b *bench) command(ctx context.Context, s *process, stdout io.Writer, args ...string) cost {
	cmd := exec.CommandContext(ctx, b.Snip, args...)
	cmd.Env = append(os.Environ(), "SNIP_SERVER="+s.url, "SNIP_KEY="+adminKey, "SNIP_CONFIG_DIR="+filepath.Join(b.scratch, "config"))
	cmd.Stdout = stdout
	return run(cmd)
}

func run(cmd *exec.Cmd) (c cost) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	begun := time.Now()
	check(cmd.Start())
	// The usage that Wait reports would count this process's memory, which the child shares until it execs.
	done, watch := make(chan error), time.NewTicker(20*time.Millisecond)
	defer watch.Stop()
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case <-watch.C:
			c.peak = max(c.peak, peakOf(cmd.Process))
		case err := <-done:
			if c.time = time.Since(begun); err != nil {
				fatalf("%s: %w: %s", cmd, err, stderr.Bytes())
			}
			return c
		}
	}
}

func (b *bench) cli(ctx context.Context) {
	b.withSnip(ctx, bothCores, func(s *process) {
		b.smallCommands(ctx, s)
		b.largeFile(ctx, s)
	})
}

// smallCommands times whole commands against curl doing the same.
func (b *bench) smallCommands(ctx context.Context, s *process) {
	file := filepath.Join(b.scratch, "server.log")
	saveFile(file, strings.NewReader(serverLog()), tenKB)
	var url strings.Builder
	b.command(ctx, s, &url, file)
	short := strings.TrimSpace(url.String())
	for _, c := range []struct {
		name       string
		snip, curl []string
	}{
		{"snip FILE`, 10 KB", []string{file}, []string{"-T", file, s.url}},
		{"snip URL`", []string{target(1)}, []string{"-F", "url=" + target(1), s.url}},
		{"snip get`, 10 KB", []string{"get", short}, []string{short}},
		{"snip ls`", []string{"ls"}, []string{s.url + "/api/v1/items"}},
	} {
		out := row{name: "`" + c.name, unit: "/s", against: "curl"}
		out.reference, _ = timed(50, func(int) {
			run(exec.CommandContext(ctx, "curl", append(c.curl, "-fsS", "-H", "Authorization: Bearer "+adminKey)...))
		})
		out.rate, out.p99 = timed(50, func(int) { b.command(ctx, s, io.Discard, c.snip...) })
		out.print()
	}
}

// largeFile sends 2 GiB up and down, plain and end-to-end encrypted, and checks that it comes back the same.
func (b *bench) largeFile(ctx context.Context, s *process) {
	const size = 2 << 30
	original, returned := filepath.Join(b.scratch, "heap.dump"), filepath.Join(b.scratch, "returned")
	defer func() { _, _ = os.Remove(original), os.Remove(returned) }()
	saveFile(original, randomBytes(), size)
	copied := run(exec.CommandContext(ctx, "sh", "-c", `cp --reflink=never "$0" "$1" && sync "$1"`, original, returned))
	for _, flags := range [][]string{nil, {"--encrypt"}} {
		var url strings.Builder
		s.peak()
		up := b.command(ctx, s, &url, append(flags, original)...)
		up.peak = max(up.peak, s.peak())
		down := b.download(ctx, s, strings.TrimSpace(url.String()), returned)
		down.peak = max(down.peak, s.peak())
		run(exec.CommandContext(ctx, "cmp", original, returned))
		for i, c := range []cost{up, down} {
			row{
				name: strings.TrimSpace([]string{"Upload", "Download"}[i] + " 2 GiB " + strings.Join(flags, "")), unit: " MB/s", against: "cp and sync", target: 0.5,
				rate: rateOf(size, c.time) / 1e6, reference: rateOf(size, copied.time) / 1e6, peak: c.peak,
			}.print()
		}
	}
}

// download counts the time to sync the file, as the reference does.
func (b *bench) download(ctx context.Context, s *process, url, path string) cost {
	file := must(os.Create(path))
	c := b.command(ctx, s, file, "get", url)
	begun := time.Now()
	check(cmp.Or(file.Sync(), file.Close()))
	c.time += time.Since(begun)
	return c
}
