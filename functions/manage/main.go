// The manage function lists and edits items, and serves the administrators.
package main

import (
	"time"

	awslambda "github.com/aws/aws-lambda-go/lambda"

	"snip/shared/host/lambda"
	"snip/shared/host/lambda/parts"
	"snip/shared/http/api"
	"snip/shared/http/bulk"
	"snip/shared/http/compat"
	"snip/shared/http/route"
	"snip/shared/service"
	"snip/shared/storage/blob/s3"
)

func main() {
	host := lambda.Start(route.Manage)
	services := service.New(parts.New(host.Settings, lambda.TablesAndBuckets(host, s3.New), time.Now))
	awslambda.Start(host.Gateway(api.Handlers(services), bulk.Handlers(services), compat.Handlers(services, nil)))
}
