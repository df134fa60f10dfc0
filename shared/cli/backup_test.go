package cli_test

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/format/apitypes"
	"snip/shared/host/server/datadir"
)

func TestItemsWithLimitedViewsAreRestoredPaused(t *testing.T) {
	t.Parallel()
	from, to := startServer(t), startServer(t)
	operator := from.admin(t)
	operator.ok("https://example.com/", "--alias", "many", "--max-views", "100000")
	operator.ok("https://example.com/", "--alias", "once", "--max-views", "1")
	operator.ok("https://example.com/", "--alias", "parked", "--paused")
	operator.ok("--content", "one", "--alias", "notes", "--max-views", "2")
	replaceNotes(t, from, adminKey, "two")
	operator.ok("--content", "x", "--alias", "burn", "--max-views", "1")
	from.anonymous(t).ok("get", "many")
	require.Contains(t, operator.ok("backup", "b", "--json"), `"items":4,"pending":0,"limited":1`)
	require.Equal(t, "two", from.anonymous(t).ok("get", "notes"), "a backup pauses nothing where it is made")

	mover, visitor := operator.at(to.URL, adminKey), to.anonymous(t)
	to.interceptOnce(func(r *http.Request) bool { return r.ContentLength > 100 }, loseResponse)
	r := mover.run(nil, "import", "b")
	require.Zero(t, r.status, r.stderr)
	require.Regexp(t, `items paused.*: 3; "snip edit ID --no-paused"`, r.stderr)
	for _, id := range []string{"many", "once", "notes", "parked"} {
		assert.Equal(t, id != "parked", strings.Contains(r.stderr, id+": paused"), id)
		visitor.fails("get", id)
	}
	mover.fails("get", "burn")

	require.Equal(t, 99_999, mover.item("edit", "many", "--no-paused").ViewsLeft)
	require.Contains(t, mover.ok("import", "b", "--json"), `"paused":2`)
	visitor.ok("get", "many")
}

func TestABackupGoesOnPastALostBlob(t *testing.T) {
	t.Parallel()
	from, to := startServer(t), startServer(t)
	operator := from.admin(t)
	operator.ok(operator.write("small", randomBytes(1, 600<<10)), "--alias", "small")
	operator.ok(operator.write("large", randomBytes(2, 3<<20)), "--alias", "large")
	operator.ok("small", "--alias", "notes")
	for _, path := range files(t, filepath.Join(from.data, datadir.BlobsDir)) {
		require.NoError(t, os.Remove(path))
	}
	replaceNotes(t, from, adminKey, "the latest")
	operator.ok("--content", "whole", "--alias", "whole")

	r := operator.run(nil, "backup", "b")
	require.Equal(t, 1, r.status, r.stderr)
	for _, line := range []string{"small: left out", "large: left out", "notes: saved without its earlier revisions"} {
		assert.Contains(t, r.stderr, line)
	}
	mover := operator.at(to.URL, adminKey)
	require.Contains(t, mover.ok("import", "b"), "2 items restored")
	require.Equal(t, "whole", mover.ok("get", "whole"))
	require.Equal(t, "the latest", mover.ok("get", "notes"))
}

// On AWS a large paste is read from storage, whose 404 does not mean that the paste has ended.
func TestABackupTellsALostBlobFromAnEndedPaste(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	operator := s.admin(t)
	operator.ok(operator.write("large", randomBytes(2, 3<<20)), "--alias", "large")
	s.interceptOnce(func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/raw") }, failWith(http.StatusNotFound))
	r := operator.run(nil, "backup", "b", "--json")
	require.Equal(t, 1, r.status, r.stderr)
	require.Contains(t, r.stdout, `"ended":0,"unreadable":["large"]`)
}

func TestATakedownSurvivesABackupAndHoldsAgainstEarlierOnes(t *testing.T) {
	t.Parallel()
	from, to := startServer(t), startServer(t)
	operator, ann := from.admin(t), from.member(t, "ann")
	from.anonymous(t).ok("https://example.com/", "--alias", "promo")
	ann.ok("rm", ann.line("https://example.com/", "--alias", "bank"))
	operator.ok("backup", "earliest")
	ann.ok("https://example.com/", "--alias", "bank")
	ann.ok("export", "links.csv")
	operator.ok("backup", "before")
	operator.ok("rm", "promo", "bank")
	operator.ok("backup", "after")

	mover, movedAnn := operator.at(to.URL, adminKey), ann.with("SNIP_SERVER="+to.URL)
	mover.ok("import", "earliest")
	mover.ok("import", "after")
	movedAnn.fails("https://example.com/", "--alias", "bank")
	assert.Contains(t, movedAnn.run(nil, "import", "links.csv").stdout, "1 refused")

	empty := startServer(t)
	mover = operator.at(empty.URL, adminKey)
	mover.ok("import", "after")
	assert.Contains(t, mover.run(nil, "import", "before").stdout, "0 items restored, 0 already present, 0 ended since, 2 refused")
	empty.anonymous(t).fails("https://example.com/", "--alias", "promo")
	mover.ok("https://example.com/", "--alias", "promo")
}

func TestAPausedLinkStaysPausedThroughCSV(t *testing.T) {
	t.Parallel()
	to := startServer(t)
	operator := startServer(t).admin(t)
	operator.ok("https://example.com/", "--alias", "menu", "--paused")
	operator.ok("export", "links.csv")
	mover := operator.at(to.URL, adminKey)
	mover.ok("import", "links.csv")
	to.anonymous(t).fails("get", "menu")

	mover.ok("edit", "menu", "--no-paused")
	require.Contains(t, mover.run(nil, "import", "links.csv").stderr, "without this row's limits")
}

func withoutFormat(w http.ResponseWriter, r *http.Request, forward http.Handler) {
	r.Header.Del(apitypes.HeaderArchiveFormat)
	forward.ServeHTTP(w, r)
}

func TestAClientOfFormat1IsNeverGivenAPausedItem(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	operator := s.admin(t)
	format := func(args ...string) string {
		text, err := zstd.DecodeTo(nil, []byte(operator.ok(append(args, "--unencrypted")...)))
		require.NoError(t, err)
		return string(text[:len(`{"snip_archive":1`)])
	}
	operator.ok("https://example.com/", "--alias", "menu")
	operator.ok("https://example.com/", "--max-views", "5")
	require.Equal(t, `{"snip_archive":2`, format("backup"))

	s.intercept(withoutFormat)
	require.Equal(t, `{"snip_archive":1`, format("backup"))
	require.Contains(t, operator.ok("backup", "b", "--json"), `"items":1,"pending":0,"limited":1`)
	operator.ok("export")
	operator.ok("edit", "menu", "--paused")
	for _, args := range [][]string{{"backup", "c"}, {"export", "--all", "c"}, {"export", "c"}} {
		require.Contains(t, operator.fails(args...), "upgrade snip")
		require.NoFileExists(t, filepath.Join(operator.home, "c"))
	}
}

func TestAServerOfFormat1IsNeverSentAPausedItem(t *testing.T) {
	t.Parallel()
	from, to := startServer(t), startServer(t)
	operator := from.admin(t)
	operator.ok("https://example.com/", "--alias", "plain")
	operator.ok("https://example.com/", "--alias", "parked", "--paused")
	operator.ok("--content", "one", "--alias", "notes", "--max-views", "2")
	replaceNotes(t, from, adminKey, "two")
	operator.ok("reports", "add", "plain", "spam")
	operator.ok("backup", "b")

	to.intercept(func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		assert.NotRegexp(t, `paused|fingerprint|"notes"`, string(body))
		r.Body = io.NopCloser(bytes.NewReader(body))
		response := httptest.NewRecorder()
		forward.ServeHTTP(response, r)
		maps.Copy(w.Header(), response.Header())
		_, _ = w.Write(bytes.Replace(response.Body.Bytes(), []byte(`"format":2`), []byte(`"format":1`), 1))
	})
	r := operator.at(to.URL, adminKey).run(nil, "import", "b")
	require.Equal(t, 1, r.status)
	require.Contains(t, r.stdout, "1 items restored, 0 already present, 0 ended since, 2 refused")
	require.Contains(t, r.stderr, "parked: the server is too old")
}
