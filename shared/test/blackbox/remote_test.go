//go:build remote

package blackbox

import (
	"cmp"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// TestRemote runs the suite against the deployment at $SNIP_URL, with the admin key in $SNIP_KEY.
func TestRemote(t *testing.T) {
	target := Target{BaseURL: os.Getenv("SNIP_URL"), AdminKey: os.Getenv("SNIP_KEY"), CleanUp: true}
	require.NotEmpty(t, target.BaseURL, "set SNIP_URL to the deployment's base URL")
	require.NotEmpty(t, target.AdminKey, "set SNIP_KEY to an admin key")
	switch host := cmp.Or(os.Getenv("SNIP_HOST"), "aws"); host {
	case "aws":
		target.Lag, target.LargestBody = 65*time.Second, 4*mib
	case "binary":
		target.TallyVisits = func(testing.TB) {}
	default:
		t.Fatalf("SNIP_HOST is %q, and must be aws or binary", host)
	}
	Run(t, target)
}
