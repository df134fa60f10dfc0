package durability

import (
	"crypto/sha256"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/format/apitypes"
	"snip/shared/host/server/datadir"
)

func (p *process) requireHolds(t *testing.T, id string, content []byte) {
	found, err := p.read(id)
	require.NoError(t, err)
	require.Equal(t, sha256.Sum256(content), found)
}

func TestSIGTERMFinishesRequestsAndStoresVisits(t *testing.T) {
	data, content := t.TempDir(), noise(1<<20, 0)
	p := start(t, data)
	link, err := p.createLink("https://example.com/")
	require.NoError(t, err)

	body, sender := io.Pipe()
	pasted := make(chan string)
	go func() {
		id, err := p.putPaste("", body)
		assert.NoError(t, err)
		pasted <- id
	}()
	_, err = sender.Write(content[:len(content)/2])
	require.NoError(t, err)
	require.Eventually(t, func() bool { return len(blobsOnDisk(t, data)) == 1 }, time.Minute, 10*time.Millisecond)

	const visits = 25
	for range visits {
		require.NoError(t, errorOf(p.call(http.MethodGet, "/"+link.ID, "", nil)))
	}
	require.NoError(t, p.Process.Signal(syscall.SIGTERM))
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", strings.TrimPrefix(p.url, "http://"))
		return err != nil || conn.Close() != nil
	}, time.Minute, 10*time.Millisecond, "it still takes connections")

	_, err = sender.Write(content[len(content)/2:])
	require.NoError(t, err)
	require.NoError(t, sender.Close())
	id := <-pasted
	logged, err := p.wait()
	require.NoError(t, err, logged)

	p = start(t, data)
	p.requireHolds(t, id, content)
	response, err := p.call(http.MethodGet, "/api/v1/items/"+link.ID+"/visits", adminKey, nil)
	require.NoError(t, err)
	var counts apitypes.Visits
	require.NoError(t, json.Unmarshal(response, &counts))
	assert.EqualValues(t, visits, counts.Total)
}

func requireRefusesToStart(t *testing.T, data, reason string) {
	output, err := serveCommand(t, data).CombinedOutput()
	require.ErrorAs(t, err, new(*exec.ExitError))
	assert.Contains(t, string(output), reason)
}

func TestAMissingOrWrongKeyStopsTheStartAndHarmsNothing(t *testing.T) {
	data := t.TempDir()
	p := start(t, data)
	id, err := p.putPaste("", strings.NewReader("kept"))
	require.NoError(t, err)
	p.stop(t)

	keyFile, aside := filepath.Join(data, datadir.DefaultKeyFile), filepath.Join(t.TempDir(), "key")
	require.NoError(t, os.Rename(keyFile, aside))
	requireRefusesToStart(t, data, keyFile+" is missing")
	require.NoError(t, os.WriteFile(keyFile, []byte(strings.Repeat("0", 64)), 0o600))
	requireRefusesToStart(t, data, "put the right key in "+keyFile)

	require.NoError(t, os.Rename(aside, keyFile))
	start(t, data).requireHolds(t, id, []byte("kept"))
}

// Each would cache what the other has changed.
func TestTwoServersCannotShareADataDirectory(t *testing.T) {
	data := t.TempDir()
	start(t, data)
	requireRefusesToStart(t, data, "another snip serve")
}
