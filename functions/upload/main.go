// The upload function begins, resumes and completes uploads that go straight to S3.
package main

import (
	awslambda "github.com/aws/aws-lambda-go/lambda"

	"snip/shared/host/lambda"
	"snip/shared/host/lambda/services"
	"snip/shared/http/api"
	"snip/shared/http/route"
)

func main() {
	host := lambda.Start(route.Upload)
	awslambda.Start(host.Gateway(api.Handlers(services.New(host))))
}
