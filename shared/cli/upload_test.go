package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"snip/shared/format/apitypes"
)

var isPart = method(http.MethodPut)

// killPartWay kills an upload once the server has the given number of its parts, and returns their numbers.
func killPartWay(t *testing.T, s *server, u *user, parts int, stdin io.Reader, args ...string) (finished []string) {
	var admitted atomic.Int32
	arrived, killed := make(chan string, parts), make(chan struct{})
	s.intercept(func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if isPart(r) && int(admitted.Add(1)) > parts {
			<-killed
			return
		}
		forward.ServeHTTP(w, r)
		if isPart(r) {
			arrived <- r.URL.Query().Get("part")
		}
	})
	cmd := u.command(args...)
	cmd.Stdin = stdin
	require.NoError(t, cmd.Start())
	for range parts {
		select {
		case number := <-arrived:
			finished = append(finished, number)
		case <-time.After(timeout):
			t.Error("no part arrived")
		}
	}
	require.NoError(t, cmd.Process.Kill())
	require.Error(t, cmd.Wait())
	close(killed)
	s.intercept(nil)
	return finished
}

func TestAKilledUploadResumesWithoutFinishedParts(t *testing.T) {
	content := randomBytes(1, 3*partSize+5)
	for _, args := range [][]string{{"big"}, {"big", "--encrypt", "--password", "p"}, {"-"}} {
		t.Run(fmt.Sprint(args), func(t *testing.T) {
			s := startServer(t)
			ann := s.member(t, "ann")
			ann.write("big", content)
			finished := killPartWay(t, s, ann, 2, strings.NewReader(content), args...)

			url := ann.pipe(strings.NewReader(content), args...)
			sent := map[string]bool{}
			for _, r := range s.seen(isPart) {
				require.NotContains(t, finished, r.URL.Query().Get("part"))
				sent[r.URL.Query().Get("part")] = true
			}
			require.Len(t, sent, 2)
			requireSame(t, content, newUser(t).ok("get", url, "--password", "p"))
			require.Len(t, decodeLines[apitypes.Item](ann, "ls"), 1)

			require.NotEqual(t, url, ann.pipe(strings.NewReader(content), args...), "a finished upload is not resumed")
		})
	}
}

func TestAnotherFileOrOtherOptionsStartOver(t *testing.T) {
	s := startServer(t)
	ann := s.member(t, "ann")
	killPartWay(t, s, ann, 1, nil, ann.write("big", randomBytes(1, partSize+5)), "--alias", "dump")
	changed := randomBytes(2, partSize+6)
	requireSame(t, changed, ann.ok("get", ann.line(ann.write("big", changed), "--alias", "dump")))

	killPartWay(t, s, ann, 1, nil, "big", "--password", "first")
	requireSame(t, changed, newUser(t).ok("get", ann.line("big", "--password", "second"), "--password", "second"))
	require.Len(t, decodeLines[apitypes.Item](ann, "ls"), 2)
}

func TestAChangeThatKeepsSizeAndDateIsCaughtByTheHash(t *testing.T) {
	s := startServer(t)
	ann := s.member(t, "ann")
	rewrite := func(seed byte) {
		path := filepath.Join(ann.home, ann.write("big", randomBytes(seed, 2*partSize)))
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
	}
	rewrite(1)
	killPartWay(t, s, ann, 1, nil, "big", "--encrypt")
	rewrite(2)
	require.Contains(t, ann.fails("big", "--encrypt"), "differs from the input")
	require.Empty(t, ann.ok("ls"))
	requireSame(t, randomBytes(2, 2*partSize), ann.ok("get", ann.line("big", "--encrypt")))
}

func TestPartsSurviveABadConnection(t *testing.T) {
	s := startServer(t)
	author, content := s.anonymous(t), randomBytes(1, partSize+5)
	for fault, hook := range map[string]interceptor{
		"dropped": func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
			_, _ = io.CopyN(io.Discard, r.Body, r.ContentLength/2)
			panic(http.ErrAbortHandler)
		},
		"response lost": loseResponse,
		"busy":          failWith(http.StatusServiceUnavailable),
		"timed out":     failWith(http.StatusBadRequest),
		"URL expired":   failWith(http.StatusForbidden),
	} {
		s.interceptOnce(isPart, hook)
		url := author.line(author.write("big", content))
		parts := s.seen(isPart)
		require.Len(t, parts, 3, fault)
		for _, part := range parts {
			require.False(t, hasCredential(part))
		}
		requireSame(t, content, author.ok("get", url))
	}
}

func failWith(status int) interceptor {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(status)
	}
}

func TestALastingErrorEndsTheCommandAndLosesNoPart(t *testing.T) {
	s := startServer(t)
	author, content := s.anonymous(t), randomBytes(1, partSize+5)
	for _, status := range []int{http.StatusInsufficientStorage, http.StatusForbidden} {
		s.intercept(func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
			if isPart(r) && r.ContentLength == 5 {
				failWith(status)(w, r, nil)
			} else {
				forward.ServeHTTP(w, r)
			}
		})
		complaint := author.fails(author.write("big", content))
		require.Contains(t, complaint, http.StatusText(status))
		require.Contains(t, complaint, "resumes the upload")

		s.intercept(nil)
		requireSame(t, content, author.ok("get", author.line("big")))
		require.Len(t, s.seen(isPart), 1)
	}
}

func TestAFileThatShrinksIsNamed(t *testing.T) {
	s := startServer(t)
	author := s.anonymous(t)
	s.interceptOnce(method(http.MethodPost), func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		_ = os.Truncate(filepath.Join(author.home, "big"), 100)
		forward.ServeHTTP(w, r)
	})
	require.Contains(t, author.fails(author.write("big", randomBytes(1, 3<<20))), "the file shrank")
}

func TestAnEndlessPipeIsRefused(t *testing.T) {
	author := startServer(t, "SNIP_ANONYMOUS_LARGEST=4MiB").anonymous(t)
	zeros, err := os.Open("/dev/zero")
	require.NoError(t, err)
	defer func() { _ = zeros.Close() }()
	r := author.run(zeros)
	require.Equal(t, 1, r.status)
	require.Contains(t, r.stderr, "over 4.0 MiB")
	require.Empty(t, files(t, author.home))
}
