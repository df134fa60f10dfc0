package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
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
func (b *bench) command(ctx context.Context, s *process, stdout io.Writer, args ...string) (cost, error) {
	cmd := exec.CommandContext(ctx, b.Snip, args...)
	cmd.Env = append(os.Environ(), "SNIP_SERVER="+s.url, "SNIP_KEY="+adminKey, "SNIP_CONFIG_DIR="+filepath.Join(b.scratch, "config"))
	cmd.Stdout = stdout
	return run(cmd)
}

func run(cmd *exec.Cmd) (c cost, err error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	begun := time.Now()
	if err := cmd.Start(); err != nil {
		return c, err
	}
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
				err = fmt.Errorf("%s: %w: %s", cmd, err, stderr.Bytes())
			}
			return c, err
		}
	}
}

func (b *bench) cli(ctx context.Context) error {
	return b.withSnip(ctx, bothCores, func(s *process) error {
		if err := b.smallCommands(ctx, s); err != nil {
			return err
		}
		return b.largeFile(ctx, s)
	})
}

// smallCommands times whole commands against curl doing the same.
func (b *bench) smallCommands(ctx context.Context, s *process) error {
	file := filepath.Join(b.scratch, "server.log")
	var url strings.Builder
	if err := saveFile(file, strings.NewReader(serverLog()), tenKB); err != nil {
		return err
	}
	if _, err := b.command(ctx, s, &url, file); err != nil {
		return err
	}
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
		var snipErr, curlErr error
		out.reference, _, curlErr = timed(50, func(int) error {
			_, err := run(exec.CommandContext(ctx, "curl", append(c.curl, "-fsS", "-H", "Authorization: Bearer "+adminKey)...))
			return err
		})
		out.rate, out.p99, snipErr = timed(50, func(int) error {
			_, err := b.command(ctx, s, io.Discard, c.snip...)
			return err
		})
		if err := cmp.Or(curlErr, snipErr); err != nil {
			return err
		}
		out.print()
	}
	return nil
}

// largeFile sends 2 GiB up and down, plain and end-to-end encrypted, and checks that it comes back the same.
func (b *bench) largeFile(ctx context.Context, s *process) error {
	const size = 2 << 30
	original, returned := filepath.Join(b.scratch, "heap.dump"), filepath.Join(b.scratch, "returned")
	defer func() { _, _ = os.Remove(original), os.Remove(returned) }()
	if err := saveFile(original, randomBytes(), size); err != nil {
		return err
	}
	copied, err := run(exec.CommandContext(ctx, "sh", "-c", `cp --reflink=never "$0" "$1" && sync "$1"`, original, returned))
	if err != nil {
		return err
	}
	for _, flags := range [][]string{nil, {"--encrypt"}} {
		var url strings.Builder
		s.peak()
		up, err := b.command(ctx, s, &url, append(flags, original)...)
		if err != nil {
			return err
		}
		up.peak = max(up.peak, s.peak())
		down, err := b.download(ctx, s, strings.TrimSpace(url.String()), returned)
		if err != nil {
			return err
		}
		down.peak = max(down.peak, s.peak())
		if _, err := run(exec.CommandContext(ctx, "cmp", original, returned)); err != nil {
			return err
		}
		for i, c := range []cost{up, down} {
			row{
				name: strings.TrimSpace([]string{"Upload", "Download"}[i] + " 2 GiB " + strings.Join(flags, "")), unit: " MB/s", against: "cp and sync", target: 0.5,
				rate: rateOf(size, c.time) / 1e6, reference: rateOf(size, copied.time) / 1e6, peak: c.peak,
			}.print()
		}
	}
	return nil
}

// download counts the time to sync the file, as the reference does.
func (b *bench) download(ctx context.Context, s *process, url, path string) (cost, error) {
	file, err := os.Create(path)
	if err != nil {
		return cost{}, err
	}
	c, err := b.command(ctx, s, file, "get", url)
	begun := time.Now()
	err = cmp.Or(err, file.Sync(), file.Close())
	c.time += time.Since(begun)
	return c, err
}
