// The metadata function hashes finished uploads and turns them ready.
package main

import (
	"time"

	awslambda "github.com/aws/aws-lambda-go/lambda"

	"snip/shared/host/lambda"
	"snip/shared/host/lambda/deployment"
	"snip/shared/host/lambda/metadata"
	"snip/shared/host/lambda/parts"
	"snip/shared/service"
	"snip/shared/storage/blob/s3"
)

func main() {
	host := lambda.Start(deployment.Metadata)
	jobs := service.NewJobs(parts.New(host.Settings, lambda.TablesAndBuckets(host, s3.New), time.Now))
	awslambda.Start(host.Queue(metadata.Job(jobs.Finalize, host.AWS(host.Local), host.QueueURL)))
}
