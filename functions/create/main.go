// The create function makes links, and pastes that fit in a request.
package main

import (
	awslambda "github.com/aws/aws-lambda-go/lambda"

	"snip/shared/host/lambda"
	"snip/shared/host/lambda/parts"
	"snip/shared/http/api"
	"snip/shared/http/compat"
	"snip/shared/http/route"
	"snip/shared/storage/blob/s3"
)

func main() {
	host := lambda.Start(route.Create)
	services := parts.Services(host, lambda.TablesAndBuckets(host, s3.New))
	awslambda.Start(host.Gateway(api.Handlers(services), compat.Handlers(services, nil)))
}
