package main

import (
	"bytes"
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
func (b *bench) sizes(ctx context.Context) {
	for _, kind := range []struct {
		name  string
		bytes io.Reader
	}{{"code", &repeatReader{text: goSource(ctx)}}, {"log", &repeatReader{text: serverLog()}}, {"noise", randomBytes()}} {
		b.withSnip(ctx, bothCores, func(s *process) {
			for _, size := range []int64{100, tenKB, 1 << 20, 100 << 20, 1 << 30} {
				b.roundTrips(ctx, s, kind.name, kind.bytes, size)
			}
		})
	}
}

func (b *bench) roundTrips(ctx context.Context, s *process, kind string, source io.Reader, size int64) {
	count := int(min(max((200<<20)/size, 1), 200))
	all := make([]byte, int64(count)*size)
	must(io.ReadFull(source, all))
	piece := func(i int) io.Reader { return bytes.NewReader(all[int64(i)*size:][:size]) }

	file := filepath.Join(b.scratch, "reference")
	synced, _ := timed(count, func(i int) { saveFile(file, piece(i), size) })
	paths := make([]string, count)
	s.peak()
	put, putP99 := timed(count, func(i int) {
		var url strings.Builder
		s.send(ctx, asAdmin(http.MethodPut, "/", ""), piece(i), size, &url)
		paths[i] = strings.TrimPrefix(strings.TrimSpace(url.String()), s.url)
	})
	check(os.Remove(file))
	putPeak := s.peak()
	read, readP99 := timed(count, func(i int) { s.send(ctx, get(paths[i]), nil, 0, io.Discard) })
	name, megabytes := fmt.Sprintf("%s of %s", humanize.IBytes(uint64(size)), kind), float64(size)/1e6
	row{name: "PUT " + name, rate: put * megabytes, unit: " MB/s", reference: synced * megabytes, against: "write and sync", p99: putP99, peak: putPeak}.print()
	row{name: "GET " + name, rate: read * megabytes, unit: " MB/s", reference: synced * megabytes, against: "write and sync", p99: readP99, peak: s.peak()}.print()
}
