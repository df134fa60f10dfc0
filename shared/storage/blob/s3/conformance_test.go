//go:build stack

package s3_test

import (
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/require"

	"snip/scripts/rig/emulator"
	"snip/shared/storage/blob"
	"snip/shared/storage/blob/blobtest"
	"snip/shared/storage/blob/s3"
)

func TestConformance(t *testing.T) {
	seaweed, err := emulator.StartSeaweed(t.TempDir())
	require.NoError(t, err)
	defer seaweed.Stop()
	config := emulator.Config(seaweed.URL, emulator.Operator)
	_, err = sdk.NewFromConfig(config).CreateBucket(t.Context(), &sdk.CreateBucketInput{Bucket: new("blobs")})
	require.NoError(t, err)

	blobtest.Run(t, func(*testing.T) blob.Store { return s3.New(config, "blobs", time.Minute) })
}
