package infra

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseventstargets"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambdaeventsources"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
)

const (
	queueDays = 14 // the most that SQS allows
	// Lambda advises six times the function's limit, which leaves room for throttled tries.
	visibilitySeconds = 6 * queuedJobSeconds
	// A dead letter keeps its first timestamp. Trying for half of its retention leaves the other half to redrive it.
	maxReceives = queueDays / 2 * 24 * 3600 / visibilitySeconds
)

// ObjectQueue holds a bucket's "Object Created" events until a function has dealt with them.
type ObjectQueue struct {
	Name        string
	Queue       awssqs.Queue
	DeadLetters awssqs.Queue
}

// NewObjectQueue queues an event for each new object whose name has the prefix.
func NewObjectQueue(scope constructs.Construct, id string, bucket awss3.IBucket, prefix string) *ObjectQueue {
	scope = constructs.NewConstruct(scope, &id)
	newQueue := func(id string, dead *awssqs.DeadLetterQueue) awssqs.Queue {
		return awssqs.NewQueue(scope, &id, &awssqs.QueueProps{
			Encryption:        awssqs.QueueEncryption_SQS_MANAGED,
			EnforceSSL:        new(true),
			RetentionPeriod:   days(queueDays),
			VisibilityTimeout: seconds(visibilitySeconds),
			DeadLetterQueue:   dead,
		})
	}
	q := &ObjectQueue{Name: id, DeadLetters: newQueue("DeadLetters", nil)}
	q.Queue = newQueue("Queue", &awssqs.DeadLetterQueue{Queue: q.DeadLetters, MaxReceiveCount: jsii.Number(maxReceives)})

	detail := map[string]any{"bucket": map[string]any{"name": []*string{bucket.BucketName()}}}
	if prefix != "" {
		detail["object"] = map[string]any{"key": []any{map[string]any{"prefix": prefix}}}
	}
	awsevents.NewRule(scope, new("Rule"), &awsevents.RuleProps{
		EventPattern: &awsevents.EventPattern{Source: jsii.Strings("aws.s3"), DetailType: jsii.Strings("Object Created"), Detail: &detail},
		Targets: &[]awsevents.IRuleTarget{
			awseventstargets.NewSqsQueue(q.Queue, &awseventstargets.SqsQueueProps{DeadLetterQueue: q.DeadLetters}),
		},
	})
	return q
}

// Feed hands the events to a function one at a time, since one object may take most of an invocation.
func (q *ObjectQueue) Feed(function awslambda.IFunction) {
	function.AddEventSource(awslambdaeventsources.NewSqsEventSource(q.Queue, &awslambdaeventsources.SqsEventSourceProps{
		BatchSize:               new(1.0),
		ReportBatchItemFailures: new(true),
		// A backlog must not take the region's concurrency from visitors.
		MaxConcurrency: new(50.0),
	}))
}
