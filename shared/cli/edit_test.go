package cli_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

func TestEditChangesOnlyWhatIsGiven(t *testing.T) {
	author := startServer(t).anonymous(t)
	link := author.line("https://example.com/old", "--title", "Kept", "--permanent", "--password", "p", "--max-views", "2")
	edited := author.item("edit", link, "https://example.com/new", "--no-permanent", "--unset", "max-views")
	require.Equal(t, []any{"https://example.com/new", "Kept", false, []item.Gate{item.GatePassword}},
		[]any{edited.URL, edited.Title, edited.Permanent, edited.Gates})
	require.Empty(t, author.item("edit", link, "--unset", "password").Gates)
	require.Contains(t, author.fails("edit", link, "--unset", "pasword"), "no option")
	require.Contains(t, author.fails("edit", link), "new target")
	newUser(t).fails("edit", link, "--title", "Theirs")

	paste := author.line(author.write("one.txt", "one"))
	author.ok("edit", paste, author.write("two.txt", "two\xff"))
	author.pipe(strings.NewReader("three"), "edit", paste)
	require.Equal(t, "one.txt", author.item("edit", paste, "--language", "go").Name)
	require.Equal(t, "three", author.ok("get", paste))
	require.Equal(t, "two\xff", author.ok("get", paste, "--revision", "2"))
	require.Len(t, decodeLines[apitypes.Revision](author, "revisions", paste), 3)
	require.Contains(t, author.fails("edit", paste, author.write("big", randomBytes(1, 3<<20))), "at most 2.0 MiB")
}

func TestAnOwnerEditsWithTheLimitsOfTheirKey(t *testing.T) {
	ann := startServer(t).member(t, "ann")
	url := ann.line(ann.write("big", randomBytes(1, 3<<20)))
	require.Nil(t, ann.item("edit", url, "--expires", "never").ExpiresAt)
	require.Equal(t, "Token", ann.with("SNIP_KEY=revoked").item("edit", url, "--title", "Token").Title)
}

// editingWith gives the user an editor that runs a script, which has the draft as $1.
func editingWith(u *user, script string) *user {
	return u.with("EDITOR=sh " + u.write("editor", "snip='"+binary+"'\n"+script))
}

func TestEditsToDifferentLinesMerge(t *testing.T) {
	author := startServer(t).anonymous(t)
	id := author.item("--content", "a\nb\nc\nd\n").ID
	author.write("theirs", "a\nb\nc\nD\n")
	editingWith(author, `"$snip" edit `+id+` theirs && printf 'A\nb\nc\nd\n' >"$1"`).ok("edit", id)
	require.Equal(t, "A\nb\nc\nD\n", author.ok("get", id))

	drafts, err := filepath.Glob(filepath.Join(author.home, "snip-edit-*"))
	require.NoError(t, err)
	require.Empty(t, drafts)
	require.Empty(t, editingWith(author, "true").ok("edit", id))
}

func TestAConflictLosesNeitherText(t *testing.T) {
	author := startServer(t).anonymous(t)
	for _, options := range [][]string{nil, {"--encrypt"}} {
		id := author.item(append(options, "--content", "base\n")...).ID
		complaint := editingWith(author, `"$snip" edit `+id+` --content theirs && echo mine >"$1"`).fails("edit", id)
		require.Contains(t, complaint, "--base-revision 2")
		require.Equal(t, "theirs", author.ok("get", id))

		draft := regexp.MustCompile(`Your text is in (.*)`).FindStringSubmatch(complaint)[1]
		kept, err := os.ReadFile(draft)
		require.NoError(t, err)
		require.Equal(t, "mine\n", string(kept))
		author.ok("edit", id, draft, "--base-revision", "2")
		require.Equal(t, "mine\n", author.ok("get", id))
	}
}

func TestAnEditorThatFailsSavesNothing(t *testing.T) {
	author := startServer(t).anonymous(t)
	url := author.line("--content", "before")
	require.Contains(t, editingWith(author, `echo after >"$1"; exit 1`).fails("edit", url), "Your text is in")
	require.Equal(t, "before", author.ok("get", url))
}

func TestAnEncryptedPasteStaysEncryptedUnderItsKey(t *testing.T) {
	s := startServer(t)
	author, reader := s.anonymous(t), newUser(t)
	url := author.line("--encrypt", author.write("first.txt", "one"))
	bare, _, _ := strings.Cut(url, "#")

	require.Equal(t, url, author.line("edit", bare, "--content", "two"))
	require.Equal(t, "two", reader.read(reader.line("get", url, "-o", ".")))
	require.FileExists(t, filepath.Join(reader.home, "first.txt"))

	require.Empty(t, author.item("edit", bare, "--name", "second.txt").Name)
	require.Equal(t, "second.txt", reader.line("get", url, "-o", "."))
	require.Equal(t, "two", reader.read("second.txt"))

	require.Contains(t, author.fails("edit", bare+"#"+strings.Repeat("A", 43), "--content", "lost"), "the key is wrong")
	require.Contains(t, s.admin(t).fails("edit", bare, "--content", "plain"), "give its whole URL")
}

func TestAnEditSaysThatItLeavesAPipeUnread(t *testing.T) {
	author := startServer(t).anonymous(t)
	url := author.line("--content", "old")
	r := author.run(strings.NewReader("new"), "edit", url, "--expires", "7d")
	require.Zero(t, r.status, r.stderr)
	require.Contains(t, r.stderr, `give "-"`)
	require.Equal(t, "old", author.ok("get", url))

	require.Empty(t, author.run(nil, "edit", url, "--expires", "7d").stderr)
	require.Empty(t, author.run(strings.NewReader("new"), "edit", url, "-", "--expires", "7d").stderr)
	require.Equal(t, "new", author.ok("get", url))
}

func TestAnEditSurvivesALostResponse(t *testing.T) {
	s := startServer(t)
	author, isEdit := s.anonymous(t), method(http.MethodPatch)
	url := author.line("--content", "one", "--encrypt")

	s.interceptOnce(isEdit, loseResponse)
	require.Equal(t, "T", author.item("edit", url, "--title", "T").Title)

	s.interceptOnce(isEdit, loseResponse)
	require.Equal(t, 2, editingWith(author, `echo two >"$1"`).item("edit", url).Revision)
	require.Len(t, s.seen(isEdit), 1)

	s.interceptOnce(isEdit, failWith(http.StatusBadGateway))
	require.Contains(t, author.fails("edit", url, "--content", "three"), "may have been made")
	require.Equal(t, "two\n", author.ok("get", url))
}

func TestTheSwapFileOfAnEditorThatDiedIsKept(t *testing.T) {
	author := startServer(t).anonymous(t)
	complaint := editingWith(author, `echo typed >"$1.swp"; exit 1`).fails("edit", author.line("--content", "before"))
	swaps, err := filepath.Glob(filepath.Join(author.home, "snip-edit-*", "*.swp"))
	require.NoError(t, err)
	require.Len(t, swaps, 1)
	require.Contains(t, complaint, filepath.Dir(swaps[0]))
}

func TestPausing(t *testing.T) {
	s := startServer(t)
	ann, visitor := s.member(t, "ann"), s.anonymous(t)
	url := ann.line("--content", "x", "--paused")
	for _, resume := range [][]string{{"--no-paused"}, {"--unset", "paused"}} {
		visitor.fails("get", url)
		require.Contains(t, ann.ok("ls"), "[paused]")
		ann.ok(append([]string{"edit", url}, resume...)...)
		require.Equal(t, "x", visitor.ok("get", url))
		require.NotContains(t, ann.ok("ls"), "[paused]")
		ann.ok("edit", url, "--paused")
	}
}
