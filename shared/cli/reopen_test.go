package cli_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"snip/shared/format/apitypes"
)

var isOpen = method(http.MethodPost)

func TestALastViewSurvivesADroppedConnection(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	author := s.anonymous(t)
	small, large := randomBytes(1, 500<<10), randomBytes(2, 3<<20)
	cutInHalf := alterBytes(1, func(body []byte) []byte { return body[:len(body)/2] })
	for _, c := range []struct {
		want   string
		create []string
		drop   interceptor
	}{
		{"https://example.com/\n", []string{"https://example.com/"}, loseResponse},
		{small, []string{author.write("small", small)}, loseResponse},
		{small, []string{"small"}, cutInHalf},
		{small, []string{"small", "--encrypt"}, cutInHalf},
		{large, []string{author.write("large", large)}, loseResponse},
	} {
		url := author.line(append(c.create, "--max-views", "1", "--password", "p")...)
		s.interceptOnce(isOpen, c.drop)
		reader := newUser(t)
		requireSame(t, c.want, reader.ok("get", url, "--password", "p"))

		opens := s.seen(isOpen)
		require.Len(t, opens, 2)
		require.GreaterOrEqual(t, len(opens[0].Header.Get(apitypes.HeaderIdempotency)), 22)
		require.Equal(t, opens[0].Header.Get(apitypes.HeaderIdempotency), opens[1].Header.Get(apitypes.HeaderIdempotency))
		reader.fails("get", url, "--password", "p")
	}
}

func TestARepeatedOpenSpendsOneView(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	author := s.anonymous(t)
	url := author.line("--content", "x", "--max-views", "5")
	var opens atomic.Int32
	s.intercept(func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if isOpen(r) && opens.Add(1) <= 3 {
			loseResponse(w, r, forward)
		}
		forward.ServeHTTP(w, r)
	})
	reader := newUser(t)
	require.Equal(t, "x", reader.ok("get", url))
	require.Equal(t, 4, author.item("get", url).ViewsLeft)
	reader.ok("get", url)
	require.Equal(t, 3, author.item("get", url).ViewsLeft)
}

func TestAnUndeliveredViewGoesToTheNextCommand(t *testing.T) {
	t.Parallel()
	author := startServer(t).anonymous(t)
	url := author.line("--content", "secret", "--encrypt", "--max-views", "1")
	bare, _, _ := strings.Cut(url, "#")

	reader := newUser(t)
	require.Contains(t, reader.fails("get", bare+"#"+strings.Repeat("A", 43)), "two minutes")
	newUser(t).fails("get", url)
	require.Equal(t, "secret", reader.ok("get", url+")."))
	reader.fails("get", url)
	require.Empty(t, files(t, reader.home))
}

func TestItsCreatorCanDeleteALastViewThatWasNotReceived(t *testing.T) {
	t.Parallel()
	author, reader := startServer(t).anonymous(t), newUser(t)
	url := author.line("--content", "secret", "--encrypt", "--max-views", "1")
	bare, _, _ := strings.Cut(url, "#")
	reader.fails("get", bare+"#"+strings.Repeat("A", 43))
	author.ok("rm", url)
	reader.fails("get", url)
}
