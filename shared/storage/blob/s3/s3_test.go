package s3_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/fault"
	"snip/shared/storage/awsretry/awstest"
	"snip/shared/storage/blob"
	"snip/shared/storage/blob/s3"
)

var (
	exists    = awstest.Response{Status: 200}
	missing   = awstest.Response{Status: 404}
	lost      = awstest.Response{}
	completed = awstest.Response{Status: 200, Body: "<CompleteMultipartUploadResult/>"}
)

func play(t *testing.T, responses ...awstest.Response) (blob.Store, *awstest.Script) {
	script := awstest.Play(t, responses...)
	return s3.New(script.Config, "bucket", time.Minute), script
}

func upload(parts int64) blob.Upload {
	return blob.Upload{Name: "uploads/x", ID: "id", Size: parts * 10, PartSize: 10}
}

func listing(from, to int, truncated bool) awstest.Response {
	var parts strings.Builder
	for n := from; n <= to; n++ {
		fmt.Fprintf(&parts, "<Part><PartNumber>%d</PartNumber><ETag>e%[1]d</ETag><Size>10</Size></Part>", n)
	}
	return awstest.Response{Status: 200, Body: fmt.Sprintf(
		"<ListPartsResult><IsTruncated>%t</IsTruncated><NextPartNumberMarker>%d</NextPartNumberMarker>%s</ListPartsResult>", truncated, to, &parts)}
}

func apiError(status int, code string) awstest.Response {
	return awstest.Response{Status: status, Body: "<Error><Code>" + code + "</Code></Error>"}
}

func TestCompleteReadsEveryPageOfParts(t *testing.T) {
	blobs, script := play(t, listing(1, 1000, true), listing(1001, 1200, false), completed)
	require.NoError(t, blobs.Complete(t.Context(), upload(1200)))

	assert.Equal(t, "1000", script.Request(1).URL.Query().Get("part-number-marker"))
	completion := script.Request(2)
	assert.Equal(t, 1200, strings.Count(completion.Text, "<Part>"))
	assert.Equal(t, "*", completion.Header.Get("If-None-Match"))
	assert.Equal(t, "12000", completion.Header.Get("X-Amz-Mp-Object-Size"))
}

func TestOutcomesOfCompleting(t *testing.T) {
	for name, c := range map[string]struct {
		responses []awstest.Response
		want      error
	}{
		"it meets its own lost attempt":    {[]awstest.Response{lost, apiError(404, "NoSuchUpload"), exists}, nil},
		"another call came first":          {[]awstest.Response{apiError(412, "PreconditionFailed"), exists}, nil},
		"a failure comes with status 200":  {[]awstest.Response{apiError(200, "InternalError"), completed}, nil},
		"it was deleted after the listing": {[]awstest.Response{apiError(404, "NoSuchUpload"), missing}, blob.ErrNotFound},
		"a part changed after the listing": {[]awstest.Response{apiError(400, "InvalidPart"), missing}, blob.ErrIncomplete},
	} {
		t.Run(name, func(t *testing.T) {
			blobs, _ := play(t, append([]awstest.Response{listing(1, 1, false)}, c.responses...)...)
			assert.Equal(t, c.want, blobs.Complete(t.Context(), upload(1)))
		})
	}
}

func TestAResentPutHasItsWholeBody(t *testing.T) {
	blobs, script := play(t, apiError(503, "SlowDown"), exists)
	require.NoError(t, blobs.Put(t.Context(), "pastes/x", strings.NewReader("content")))
	assert.Equal(t, "content", script.Request(1).Text)
}

func TestAnOutageIsNotAMissingBlob(t *testing.T) {
	down := apiError(503, "ServiceUnavailable")
	blobs, _ := play(t, down, down, down, down)
	_, err := blobs.Open(t.Context(), "pastes/x", 0)
	assert.True(t, fault.Is(err, fault.Unavailable))
}

// SeaweedFS ignores checksums, so it would not notice one in a signed URL that S3 enforces.
func TestAPartsURLSignsItsLengthAndNoChecksum(t *testing.T) {
	config := awstest.Play(t).Config
	config.BaseEndpoint, config.Region = nil, "eu-west-1"
	signed, err := s3.New(config, "bucket", time.Minute).PartRequest(t.Context(), upload(1), 1, time.Minute)
	require.NoError(t, err)

	address, err := url.Parse(signed.URL)
	require.NoError(t, err)
	assert.Equal(t, "bucket.s3.eu-west-1.amazonaws.com", address.Host)
	assert.Equal(t, "content-length;host", address.Query().Get("X-Amz-SignedHeaders"))
	assert.NotContains(t, strings.ToLower(signed.URL), "checksum")
	assert.Empty(t, signed.Headers)
}
