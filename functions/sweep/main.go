// The sweep function erases what has expired, been deleted or been abandoned.
package main

import (
	awslambda "github.com/aws/aws-lambda-go/lambda"

	"snip/shared/host/lambda"
	"snip/shared/host/lambda/deployment"
	"snip/shared/host/lambda/parts"
	"snip/shared/storage/blob/s3"
)

func main() {
	host := lambda.Start(deployment.Sweep)
	jobs := parts.Jobs(host, lambda.TablesAndBuckets(host, s3.New))
	awslambda.Start(lambda.Sweeper(host, jobs.Sweep))
}
