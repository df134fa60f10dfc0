// The metadata function hashes finished uploads and turns them ready.
package main

import (
	awslambda "github.com/aws/aws-lambda-go/lambda"

	"snip/shared/host/lambda"
	"snip/shared/host/lambda/deployment"
	"snip/shared/host/lambda/metadata"
	"snip/shared/host/lambda/parts"
	"snip/shared/storage/blob/s3"
)

func main() {
	host := lambda.Start(deployment.Metadata)
	jobs := parts.Jobs(host, lambda.TablesAndBuckets(host, s3.New))
	awslambda.Start(host.Queue(metadata.Job(jobs.Finalize, host.AWS(host.Local), host.QueueURL)))
}
