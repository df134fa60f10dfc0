package cli_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/client"
	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

// revocable returns a user, and a function that revokes their key and returns them with a new one.
func revocable(t *testing.T, s *server, name string) (*user, func() *user) {
	key := decodeLines[apitypes.Key](s.admin(t), "keys", "create", name)[0]
	u := s.anonymous(t).with("SNIP_KEY=" + key.Key)
	return u, func() *user {
		s.admin(t).ok("keys", "revoke", key.ID)
		return u.with("SNIP_KEY=" + s.admin(t).line("keys", "create", name))
	}
}

func TestARevokedTokenFallsBackToTheCurrentKey(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	before, replaceKey := revocable(t, s, "carol")
	before.ok("--content", "one", "--alias", "notes", "--encrypt")
	before.ok("https://example.com/", "--alias", "later", "--starts", "1d")
	carol := replaceKey()

	before.fails("edit", "notes", "--title", "Revoked")
	carol.ok("edit", "notes", "--content", "two")
	require.Equal(t, "two", carol.ok("get", "notes"), "the key after the # is still remembered")
	carol.ok("rm", "notes", "later")
}

func TestAChangeNeverActsOnALaterItemWithTheName(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	laptop := s.member(t, "ann")
	desktop := newUser(t, laptop.env...)
	laptop.ok("--content", "first", "--alias", "deck")
	desktop.ok("rm", "deck")
	desktop.ok("--content", "second", "--alias", "deck")

	for range 2 {
		require.Contains(t, laptop.fails("rm", "deck"), "now belongs to another")
		laptop.fails("edit", "deck", "--content", "lost")
	}
	require.Equal(t, "second", laptop.ok("get", "deck"))
	laptop.ok("rm", "deck")
}

func TestARepeatedRemovalSparesALaterItemWithTheName(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.admin(t).ok("--content", "first", "--alias", "deck")
	s.interceptOnce(method(http.MethodDelete), func(_ http.ResponseWriter, r *http.Request, forward http.Handler) {
		forward.ServeHTTP(httptest.NewRecorder(), r)
		_, err := (&client.Client{Origin: s.direct, Credential: adminKey}).Create(r.Context(), item.Paste, item.Options{Alias: item.Set("deck"), Content: item.Set("second")})
		assert.NoError(t, err)
		panic(http.ErrAbortHandler)
	})
	s.admin(t).ok("rm", "deck")
	require.Equal(t, "second", s.anonymous(t).ok("get", "deck"))
}

func TestADraftIsNotSavedOverALaterItemWithTheName(t *testing.T) {
	t.Parallel()
	ann := startServer(t).member(t, "ann")
	ann.ok("--content", "first", "--alias", "deck")
	complaint := editingWith(ann, `"$snip" rm deck && "$snip" --content second --alias deck && echo mine >"$1"`).fails("edit", "deck")
	require.Regexp(t, `Your text is in .*\nThe paste has ended`, complaint)
	require.Equal(t, "second", ann.ok("get", "deck"))
}

func TestAnUploadBegunWithARevokedKeyGivesUpItsAlias(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	before, replaceKey := revocable(t, s, "carol")
	content := randomBytes(1, partSize+5)
	killPartWay(t, s, before, 1, nil, before.write("big", content), "--alias", "dump")
	carol := replaceKey()
	requireSame(t, content, carol.ok("get", carol.line("big", "--alias", "dump")))
}

func TestAResumedUploadHasEveryRestrictionThatIsAskedFor(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	ann := s.member(t, "ann")
	ann.write("big", randomBytes(1, partSize+5))
	for unset, flags := range map[string][]string{"password": {"--password", "p"}, "private": {"--private"}, "max-views": {"--max-views", "2"}} {
		args := append([]string{"big", "--alias", "dump"}, flags...)
		killPartWay(t, s, ann, 1, nil, args...)
		ann.ok("edit", "dump", "--unset", unset)
		require.Len(t, ann.item(args...).Gates, 1, unset)
		ann.ok("rm", "dump")
	}

	killPartWay(t, s, ann, 1, nil, "big", "--password", "asked", "--alias", "locked")
	ann.ok("edit", "locked", "--password", "other")
	s.anonymous(t).ok("get", ann.line("big", "--password", "asked", "--alias", "locked"), "--password", "asked")

	killPartWay(t, s, ann, 1, nil, "big", "--alias", "dump")
	paste := ann.item("big", "--alias", "dump", "--encrypt", "--paused")
	require.True(t, paste.Encrypted && paste.Paused)
}

func TestAFinishedUploadThatWasNeverPrintedIsNamed(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	author, direct := s.anonymous(t), &client.Client{Origin: s.direct}
	const id = "dump"
	s.interceptOnce(func(r *http.Request) bool { return r.Method == http.MethodPost && hasCredential(r) },
		func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
			forward.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusTeapot)
		})
	author.fails(author.write("big", randomBytes(1, 3<<20)), "--alias", id)
	_, err := direct.AwaitReady(t.Context(), apitypes.Item{LockedItem: apitypes.LockedItem{ID: id}, State: apitypes.Pending})
	require.NoError(t, err)

	r := author.run(nil, "big", "--encrypt")
	require.Zero(t, r.status, r.stderr)
	require.Contains(t, r.stderr, s.URL+"/p/dump")
	author.ok("rm", id)
}
