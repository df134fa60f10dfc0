// The metadata function hashes finished uploads and turns them ready.
package main

import (
	awslambda "github.com/aws/aws-lambda-go/lambda"

	"snip/shared/host/lambda"
	"snip/shared/host/lambda/deployment"
	"snip/shared/host/lambda/metadata"
	"snip/shared/host/lambda/services"
)

func main() {
	host := lambda.Start(deployment.Metadata)
	awslambda.Start(host.Queue(metadata.Job(services.New(host).Finalize, host.AWS(host.Local), host.QueueURL)))
}
