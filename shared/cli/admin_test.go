package cli_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"snip/shared/format/apitypes"
)

func TestAHundredThousandBlocksAreStoredAndBackedUp(t *testing.T) {
	s := startServer(t)
	admin := s.admin(t)
	var list strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&list, "phishing-%06d.example\n", i)
	}
	list.WriteString("192.0.2.0/24\n")
	require.Equal(t, "100001 blocked, 0 already blocked, 0 refused\n", admin.pipe(strings.NewReader(list.String()), "block", "-"))
	requireSame(t, list.String(), admin.ok("block", "list"))
	require.Equal(t, "phishing-099999.example", admin.line("block", "list", "99999"))

	admin.ok("backup", "all.snip")
	restored := admin.with("SNIP_SERVER=" + startServer(t).URL)
	restored.ok("import", "all.snip")
	requireSame(t, list.String(), restored.ok("block", "list"))
	require.Contains(t, restored.fails("https://www.phishing-087654.example/"), "blocked")

	require.Equal(t, "100001 unblocked, 0 not blocked, 0 refused", admin.line("block", "remove", "--file", admin.write("list.txt", list.String())))
	require.Empty(t, admin.ok("block", "list"))
}

func TestBlockDoesWhatWasMeantOrSaysWhyNot(t *testing.T) {
	admin := startServer(t).admin(t)
	require.Contains(t, admin.fails("block", "lst"), "not add, list or remove")
	require.Contains(t, admin.fails("block", "evil.*"), "wildcard")
	admin.ok("block", "a.example,b.example", "198.51.100.7", "192.0.2.0/24")
	require.Equal(t, "a.example\nb.example\n192.0.2.0/24\n198.51.100.7/32\n", admin.ok("block", "list"))
	for _, target := range []string{"https://www.b.example/", "http://198.51.100.7/"} {
		require.Contains(t, admin.fails(target), "blocked")
	}
	admin.ok("block", "remove", "a.example", "b.example", "198.51.100.7", "192.0.2.0/24")

	partly := admin.run(strings.NewReader("good.example\nbad.*\n"), "block", "add", "-")
	require.Equal(t, 1, partly.status)
	require.Contains(t, partly.stderr, `"bad.*"`)
	require.Equal(t, "good.example", admin.line("block", "list"))
}

func TestUnblockRemovesOneRowThoughItsResponseIsLost(t *testing.T) {
	s := startServer(t)
	admin := s.admin(t)
	admin.ok("block", "http://198.51.100.7/", "198.51.100.7")
	s.interceptOnce(method(http.MethodDelete), loseResponse)
	admin.run(nil, "block", "remove", "198.51.100.7")
	require.Equal(t, "198.51.100.7/32", admin.line("block", "list"))
}

func TestAReportKeepsItsItemThroughABackup(t *testing.T) {
	s := startServer(t)
	admin, alice := s.admin(t), s.member(t, "alice")
	alice.ok("https://phishing.example/", "--alias", "bank")
	alice.ok("https://spam.example/", "--alias", "promo")
	s.interceptOnce(method(http.MethodPost), loseResponse)
	for _, name := range []string{"bank", "promo", "promo"} {
		s.anonymous(t).ok("reports", "add", name, "bad")
	}
	require.Regexp(t, `bank +alice +https://phishing.example/ +bad`, admin.ok("reports"))
	admin.ok("backup", "all.snip")

	other := startServer(t)
	restored := admin.with("SNIP_SERVER=" + other.URL)
	innocent := other.anonymous(t).line("https://bank.example/", "--alias", "bank")
	require.Contains(t, restored.run(nil, "import", "all.snip").stdout, "1 refused")
	reports := decodeLines[apitypes.OpenReport](restored, "reports")
	require.Len(t, reports, 3)
	restored.ok("reports", "takedown", reports[0].ID)
	restored.fails("get", "promo")
	require.Contains(t, restored.fails("reports", "takedown", reports[2].ID), "nothing was deleted")
	require.Equal(t, "https://bank.example/", restored.line("get", innocent))
	restored.ok("reports", "dismiss", reports[2].ID)
	require.Empty(t, restored.ok("reports"))
}

func TestAReportHasTheKeyOnlyIfAskedTo(t *testing.T) {
	s := startServer(t)
	admin, url := s.admin(t), s.anonymous(t).line("--content", "the evidence", "--encrypt")
	_, key, _ := strings.Cut(url, "#")
	newUser(t).ok("reports", "add", url, "threats")
	require.NotContains(t, admin.ok("reports", "--json"), key)
	newUser(t).ok("reports", "add", url, "threats", "--share-key")
	require.Equal(t, "the evidence", admin.ok("get", regexp.MustCompile(`http\S+`).FindString(admin.ok("reports"))))
}

func TestRevokingTheKeyInUseAsksFirst(t *testing.T) {
	s := startServer(t)
	admin := s.admin(t)
	own := decodeLines[apitypes.Key](admin, "keys")[0].ID
	require.Regexp(t, "last admin key.*--yes", admin.fails("keys", "revoke", own))

	second := decodeLines[apitypes.Key](admin, "keys", "create", "bea", "--tier", "admin")[0]
	spare := decodeLines[apitypes.Key](admin, "keys", "create", "carl")[0]
	require.Contains(t, admin.fails("keys", "revoke", own, second.ID), "last admin key")
	for _, reply := range []string{"\n", "y\n"} {
		asking := admin.onTerminal("keys", "revoke", own, spare.ID)
		asking.waitFor(t, "the key that you are using. Go ahead? [y/N] ")
		asking.press(t, reply)
		asking.rest()
		require.Equal(t, reply == "y\n", asking.cmd.ProcessState.Success())
	}

	bea := admin.with("SNIP_KEY=" + second.Key)
	require.Len(t, decodeLines[apitypes.Key](bea, "keys"), 1)
	bea.ok("keys", "revoke", second.ID, "--yes")
	bea.fails("keys")
}
