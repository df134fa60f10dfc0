// The upload function begins, resumes and completes uploads that go straight to S3.
package main

import (
	awslambda "github.com/aws/aws-lambda-go/lambda"

	"snip/shared/host/lambda"
	"snip/shared/host/lambda/parts"
	"snip/shared/http/api"
	"snip/shared/http/route"
	"snip/shared/storage/blob/s3"
)

func main() {
	host := lambda.Start(route.Upload)
	services := parts.Services(host, lambda.TablesAndBuckets(host, s3.New))
	awslambda.Start(host.Gateway(api.Handlers(services)))
}
