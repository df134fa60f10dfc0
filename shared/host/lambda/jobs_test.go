package lambda

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/host/lambda/deployment"
)

func TestOnlyFailedMessagesGoBack(t *testing.T) {
	h, log := newHost(deployment.Metadata, "")
	about := func(key string) string {
		return `{"detail": {"bucket": {"name": "b"}, "object": {"key": "` + key + `"}}}`
	}
	var seen []Object
	response, err := h.Queue(func(_ context.Context, o Object) error {
		seen = append(seen, o)
		return map[string]error{"bad": errors.New("it failed")}[o.Name]
	})(t.Context(), events.SQSEvent{Records: []events.SQSMessage{
		{MessageId: "1", Body: about("bad")}, {MessageId: "2", Body: `{"Records": []}`}, {MessageId: "3", Body: about("good")},
	}})

	require.NoError(t, err)
	assert.Equal(t, []events.SQSBatchItemFailure{{ItemIdentifier: "1"}, {ItemIdentifier: "2"}}, response.BatchItemFailures)
	assert.Equal(t, []Object{{"b", "bad", about("bad")}, {"b", "good", about("good")}}, seen)
	assert.Contains(t, log.String(), `"FailedMessages":2`)
}

func TestASweepThatRunsOutOfTimeSaysSoBeforeLambdaEndsIt(t *testing.T) {
	h, log := newHost(deployment.Sweep, "")
	limit := time.Now().Add(time.Minute)
	ctx, cancel := context.WithDeadline(t.Context(), limit)
	defer cancel()
	err := Sweeper(h, func(ctx context.Context) (int, error) {
		deadline, _ := ctx.Deadline()
		assert.WithinRange(t, deadline, limit.Add(-30*time.Second), limit.Add(-time.Millisecond))
		return 7, context.DeadlineExceeded
	})(ctx)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Contains(t, log.String(), `"result":7,"SweepsFinished":0`)
}
