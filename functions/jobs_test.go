package functions_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/format/apitypes"
)

// What the sample events name.
const (
	sampleLinkPath = "/api/v1/urls/sample-link"
	sampleBlobKey  = "uploads/af6zvtv2l3ydwjp2e7i6qpqslg"
	sampleLog      = "/snip-logs/AWSLogs/123456789012/CloudFront/E2EXAMPLE.2027-01-02-09.d111111a.gz"
)

func decode[T any](t *testing.T, response gatewayResponse) (value T) {
	t.Helper()
	require.Less(t, response.Status, 300, "%s", response.Body)
	require.NoError(t, json.Unmarshal(response.Body, &value))
	return value
}

// upload begins the sample upload and stores its blob. It returns the paste's path in the API, and the blob's in S3.
func (a *account) upload(content []byte) (pastePath, blobPath string) {
	upload := decode[apitypes.Upload](a.t, a.request("upload-begin"))
	part, err := url.Parse(upload.Parts[0].URL)
	require.NoError(a.t, err)
	a.aws.putObject(part.Path, content)
	return "/api/v1/items/" + upload.ID, part.Path
}

func TestMetadataMakesAnUploadReady(t *testing.T) {
	a, content := newAccount(t), bytes.Repeat([]byte("some text\n"), 900_000)
	pastePath, blobPath := a.upload(content)
	get := func() apitypes.Item {
		return decode[apitypes.Item](t, a.request("manage-link", sampleLinkPath, pastePath))
	}
	require.Equal(t, apitypes.Pending, get().State)

	a.invoke("metadata-object", sampleBlobKey, strings.TrimPrefix(blobPath, "/snip/"))
	paste := get()
	assert.Equal(t, apitypes.Ready, paste.State)
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256(content)), paste.SHA256)
}

func TestTallyCountsALogAndDeletesIt(t *testing.T) {
	a := newAccount(t)
	decode[apitypes.Item](t, a.request("create-link"))
	var log bytes.Buffer
	compressor := gzip.NewWriter(&log)
	require.NoError(t, json.MarshalWrite(compressor, map[string]string{
		"timestamp(ms)": fmt.Sprint(time.Now().UnixMilli()), "cs-method": "GET", "cs-uri-stem": "/sample-link", "sc-status": "302", "c-country": "NZ",
		"cs(User-Agent)": "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
	}))
	require.NoError(t, compressor.Close())
	a.aws.putObject(sampleLog, log.Bytes())

	a.invoke("tally-log")
	visits := decode[apitypes.Visits](t, a.request("manage-link", sampleLinkPath, "/api/v1/items/sample-link/visits"))
	assert.EqualValues(t, 1, visits.Total)
	assert.EqualValues(t, 1, visits.Countries["NZ"])
	assert.False(t, a.aws.hasObject(sampleLog))
}

func TestSweepErasesOnlyWhatWasDeleted(t *testing.T) {
	a := newAccount(t)
	_, kept := a.upload(make([]byte, 9_000_000))
	pastePath, deleted := a.upload(make([]byte, 9_000_000))
	require.Equal(t, 200, a.request("delete-link", sampleLinkPath, pastePath).Status)
	require.True(t, a.aws.hasObject(deleted))

	a.invoke("sweep-schedule")
	assert.False(t, a.aws.hasObject(deleted))
	assert.True(t, a.aws.hasObject(kept))
}
