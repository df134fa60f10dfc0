//go:build memorycap

package blackbox

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// capMemory makes a cgroup below this process's own, until the test ends.
// It returns a command that runs its arguments there, with so many bytes and no swap.
func capMemory(t *testing.T, bytes int) (wrapper []string) {
	own := readFile(t, "/proc/self/cgroup")
	var parent, limitFile, swapFile string
	if v1 := regexp.MustCompile(`(?m)^\d+:memory:(.*)$`).FindStringSubmatch(own); v1 != nil {
		parent, limitFile, swapFile = "/sys/fs/cgroup/memory"+v1[1], "memory.limit_in_bytes", "memory.swappiness"
	} else {
		v2 := regexp.MustCompile(`(?m)^0::(.*)$`).FindStringSubmatch(own)
		require.NotNil(t, v2, "this process is in no cgroup")
		parent, limitFile, swapFile = "/sys/fs/cgroup"+v2[1], "memory.max", "memory.swap.max"
	}

	group, err := os.MkdirTemp(parent, "snip-test-")
	require.NoError(t, err, "making a cgroup needs root, or one that is delegated")
	t.Cleanup(func() { assert.NoError(t, os.Remove(group)) })
	require.FileExists(t, filepath.Join(group, limitFile), "%s does not give its children the memory controller", parent)
	require.NoError(t, os.WriteFile(filepath.Join(group, limitFile), []byte(strconv.Itoa(bytes)), 0))
	if _, err := os.Stat(filepath.Join(group, swapFile)); err == nil { // a kernel may have no swap
		require.NoError(t, os.WriteFile(filepath.Join(group, swapFile), []byte("0"), 0))
	}
	return []string{"/bin/sh", "-c", `echo $$ > "$0" && exec "$@"`, filepath.Join(group, "cgroup.procs")}
}
