package metadata_test

import (
	"context"
	"crypto/md5"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/host/lambda"
	"snip/shared/host/lambda/metadata"
	"snip/shared/storage/awsretry/awstest"
)

func TestAnEventIsQueuedAgainWhileMoreIsLeft(t *testing.T) {
	object := lambda.Object{Name: "uploads/x", Event: "the event"}
	queue := awstest.Play(t,
		awstest.Response{Status: 200, Body: fmt.Sprintf(`{"MD5OfMessageBody": "%x"}`, md5.Sum([]byte(object.Event)))},
		awstest.Response{Status: 400, Body: `{"__type": "QueueDoesNotExist"}`})
	run := func(more bool) error {
		finalize := func(_ context.Context, blob string) (bool, error) { return more && blob == object.Name, nil }
		return metadata.Job(finalize, queue.Config, "https://queue.example/q")(t.Context(), object)
	}

	require.NoError(t, run(false))
	require.NoError(t, run(true))
	assert.JSONEq(t, `{"QueueUrl": "https://queue.example/q", "MessageBody": "the event"}`, queue.Request(0).Text)
	assert.Error(t, run(true), "so that the first message comes back")
}
