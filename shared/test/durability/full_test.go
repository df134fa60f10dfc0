//go:build mount

package durability

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/storage/diskspace"
)

const room = 24 << 20 // on a small disk, beyond the headroom

// smallDisk mounts a file system, which needs root or a user namespace.
func smallDisk(t *testing.T) string {
	dir := t.TempDir()
	require.NoError(t, syscall.Mount("none", dir, "tmpfs", 0, "size="+strconv.Itoa(diskspace.Headroom+room)))
	t.Cleanup(func() { assert.NoError(t, syscall.Unmount(dir, 0)) })
	return dir
}

// occupy takes all but some bytes of the disk, as another program might.
func occupy(t *testing.T, dir string, leave int64) (release func()) {
	var stat syscall.Statfs_t
	require.NoError(t, syscall.Statfs(dir, &stat))
	file, err := os.Create(filepath.Join(dir, "other"))
	require.NoError(t, err)
	require.NoError(t, errors.Join(syscall.Fallocate(int(file.Fd()), 0, 0, int64(stat.Bavail)*stat.Bsize-leave), file.Close()))
	return func() { require.NoError(t, os.Remove(file.Name())) }
}

func isFull(err error) bool {
	rejected, _ := errors.AsType[statusError](err)
	return rejected.status == http.StatusInsufficientStorage && strings.Contains(rejected.body, "disk is nearly full")
}

func (p *process) requireRecovered(t *testing.T) {
	content := noise(1<<20, 1)
	id, err := p.putPaste("", bytes.NewReader(content))
	require.NoError(t, err)
	p.requireHolds(t, id, content)
}

func TestAFullDiskRefusesCreatesAndStillDeletes(t *testing.T) {
	disk := smallDisk(t)
	p := start(t, filepath.Join(disk, "data"))
	link, err := p.createLink("https://example.com/")
	require.NoError(t, err)
	upload, err := p.callJSON(http.MethodPost, "/api/v1/uploads", "", map[string]any{"size": 4})
	require.NoError(t, err)

	release := occupy(t, disk, diskspace.Headroom/2)
	require.Eventually(t, func() bool { return isFull(errorOf(p.createLink("https://example.com/"))) }, time.Minute, 10*time.Millisecond)
	assert.True(t, isFull(errorOf(p.putPaste("", strings.NewReader("text")))))
	assert.True(t, isFull(errorOf(p.call(http.MethodPut, upload.Parts[0].URL, "", []byte("part")))))
	p.requireHolds(t, link.ID, []byte(link.URL))
	require.NoError(t, errorOf(p.call(http.MethodDelete, "/api/v1/items/"+link.ID, adminKey, nil)))

	release()
	p.requireRecovered(t)
	require.NoError(t, errorOf(p.call(http.MethodPut, upload.Parts[0].URL, "", []byte("part"))))
	p.requireHolds(t, upload.ID, []byte("part"))
}

func TestAFullDiskEndsAStreamAndGetsItsSpaceBack(t *testing.T) {
	data := filepath.Join(smallDisk(t), "data")
	p := start(t, data)
	unknownLength := io.MultiReader(bytes.NewReader(make([]byte, 2*room)))
	_, err := p.stream(http.MethodPut, "/", adminKey, unknownLength)
	require.Error(t, err) // a client that is still sending may see the connection close before the response
	assert.Empty(t, blobsOnDisk(t, data))
	p.requireRecovered(t)
	p.stop(t)
	logged, _ := p.wait()
	assert.Contains(t, logged, `"status":507`)
}

func TestAFullDiskWithNoByteLeftLosesNothing(t *testing.T) {
	disk := smallDisk(t)
	data := filepath.Join(disk, "data")
	p := start(t, data)
	link, err := p.createLink("https://example.com/0")
	require.NoError(t, err)

	// An edit of a link is not rejected ahead of time, so it meets the end of the disk inside SQLite.
	release, target := occupy(t, disk, 0), link.URL
	for n := 1; err == nil; n++ {
		next := "https://example.com/" + strconv.Itoa(n)
		if _, err = p.callJSON(http.MethodPatch, "/api/v1/urls/"+link.ID, adminKey, map[string]any{"url": next}); err == nil {
			target = next
		}
	}
	require.True(t, isFull(err), "%v", err)
	p.requireHolds(t, link.ID, []byte(target))

	release()
	p.requireRecovered(t)
	p.stop(t)
	start(t, data).requireHolds(t, link.ID, []byte(target))
}

func TestAFullDiskStillStartsAndServesReads(t *testing.T) {
	for name, signal := range map[string]os.Signal{"after a stop": syscall.SIGTERM, "after a kill": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			disk := smallDisk(t)
			data, content := filepath.Join(disk, "data"), noise(1<<20, 1)
			p := start(t, data)
			link, err := p.createLink("https://example.com/")
			require.NoError(t, err)
			paste, err := p.putPaste("", bytes.NewReader(content))
			require.NoError(t, err)
			require.NoError(t, p.Process.Signal(signal))
			_, _ = p.wait() // which reports a kill
			require.NoError(t, os.RemoveAll(filepath.Join(data, "records.db-shm")))

			release := occupy(t, disk, 0)
			p = start(t, data)
			p.requireHolds(t, link.ID, []byte(link.URL))
			p.requireHolds(t, paste, content)
			assert.True(t, isFull(errorOf(p.createLink("https://example.com/"))))

			release()
			later, err := p.createLink("https://example.com/later")
			require.NoError(t, err)
			require.NoError(t, p.Process.Kill())
			_, _ = p.wait()
			start(t, data).requireHolds(t, later.ID, []byte(later.URL))
		})
	}
}
