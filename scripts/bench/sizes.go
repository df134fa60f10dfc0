package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
)

// sizes sends and reads back pastes one at a time. The reference is to write the same bytes to a file and sync it.
func (b *bench) sizes(ctx context.Context) error {
	source, err := goSource(ctx)
	if err != nil {
		return err
	}
	for _, kind := range []struct {
		name  string
		bytes io.Reader
	}{{"code", &repeatReader{text: source}}, {"log", &repeatReader{text: serverLog()}}, {"noise", randomBytes()}} {
		err := b.withSnip(ctx, bothCores, func(s *process) error {
			for _, size := range []int64{100, tenKB, 1 << 20, 100 << 20, 1 << 30} {
				if err := b.roundTrips(ctx, s, kind.name, kind.bytes, size); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) roundTrips(ctx context.Context, s *process, kind string, source io.Reader, size int64) error {
	count := int(min(max((200<<20)/size, 1), 200))
	all := make([]byte, int64(count)*size)
	if _, err := io.ReadFull(source, all); err != nil {
		return err
	}
	piece := func(i int) io.Reader { return bytes.NewReader(all[int64(i)*size:][:size]) }

	file := filepath.Join(b.scratch, "reference")
	synced, _, syncErr := timed(count, func(i int) error { return saveFile(file, piece(i), size) })
	paths := make([]string, count)
	s.peak()
	put, putP99, putErr := timed(count, func(i int) error {
		var url strings.Builder
		_, _, err := s.send(ctx, asAdmin(http.MethodPut, "/", ""), piece(i), size, &url)
		paths[i] = strings.TrimPrefix(strings.TrimSpace(url.String()), s.url)
		return err
	})
	if err := cmp.Or(syncErr, putErr, os.Remove(file)); err != nil {
		return err
	}
	putPeak := s.peak()
	read, readP99, err := timed(count, func(i int) error {
		_, _, err := s.send(ctx, get(paths[i]), nil, 0, io.Discard)
		return err
	})
	name, megabytes := fmt.Sprintf("%s of %s", humanize.IBytes(uint64(size)), kind), float64(size)/1e6
	if err == nil {
		row{name: "PUT " + name, rate: put * megabytes, unit: " MB/s", reference: synced * megabytes, against: "write and sync", p99: putP99, peak: putPeak}.print()
		row{name: "GET " + name, rate: read * megabytes, unit: " MB/s", reference: synced * megabytes, against: "write and sync", p99: readP99, peak: s.peak()}.print()
	}
	return err
}
