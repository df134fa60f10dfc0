// Package servertest starts a real server inside a test.
package servertest

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"

	"snip/shared/host/server"
)

// Server is a running server with a clock that the test can move.
type Server struct {
	*server.Server
	AdminKey string
	Data     string
	skipped  atomic.Int64
}

// Start serves on a free loopback port from a new data directory, with default settings
// but for the changes given, until the test ends.
func Start(t testing.TB, changes ...func(*server.Config)) *Server {
	t.Helper()
	var c server.Config
	require.NoError(t, kong.ApplyDefaults(&c))
	c.Listen, c.Data = "127.0.0.1:0", t.TempDir()
	for _, change := range changes {
		change(&c)
	}

	s := &Server{Data: c.Data, AdminKey: c.AdminKey}
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	var err error
	if s.Server, err = server.Open(ctx, c, s.now); err != nil {
		stop()
		t.Fatal(err)
	}
	if s.FirstKey != "" {
		s.AdminKey = s.FirstKey
	}
	go func() { stopped <- s.Serve(ctx) }()
	t.Cleanup(func() {
		stop()
		require.NoError(t, <-stopped)
	})
	return s
}

// Advance moves the server's clock forward. Signed URLs keep to the real one.
func (s *Server) Advance(d time.Duration) { s.skipped.Add(int64(d)) }

func (s *Server) now() time.Time { return time.Now().Add(time.Duration(s.skipped.Load())) }
