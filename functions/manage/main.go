// The manage function lists and edits items, and serves the administrators.
package main

import (
	awslambda "github.com/aws/aws-lambda-go/lambda"

	"snip/shared/host/lambda"
	"snip/shared/host/lambda/parts"
	"snip/shared/http/api"
	"snip/shared/http/bulk"
	"snip/shared/http/compat"
	"snip/shared/http/route"
	"snip/shared/storage/blob/s3"
)

func main() {
	host := lambda.Start(route.Manage)
	services := parts.Services(host, lambda.TablesAndBuckets(host, s3.New))
	awslambda.Start(host.Gateway(api.Handlers(services), bulk.Handlers(services), compat.Handlers(services, nil)))
}
