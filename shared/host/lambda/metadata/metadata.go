// Package metadata runs the job that turns uploads ready from a queue.
package metadata

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"snip/shared/host/lambda"
)

// Finalize reads part of an uploaded blob, and reports whether more is left.
type Finalize func(ctx context.Context, blob string) (more bool, err error)

// Job finalizes an uploaded object, and queues its event again while some is left,
// since the largest would take longer than one invocation may.
func Job(finalize Finalize, config aws.Config, queueURL string) func(context.Context, lambda.Object) error {
	queue := sqs.NewFromConfig(config)
	return func(ctx context.Context, object lambda.Object) error {
		more, err := finalize(ctx, object.Name)
		if err == nil && more {
			_, err = queue.SendMessage(ctx, &sqs.SendMessageInput{QueueUrl: &queueURL, MessageBody: &object.Event})
		}
		return err
	}
}
