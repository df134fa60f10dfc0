// The manage function lists and edits items, and serves the administrators.
package main

import (
	awslambda "github.com/aws/aws-lambda-go/lambda"

	"snip/shared/host/lambda"
	"snip/shared/host/lambda/services"
	"snip/shared/http/api"
	"snip/shared/http/bulk"
	"snip/shared/http/compat"
	"snip/shared/http/route"
)

func main() {
	host := lambda.Start(route.Manage)
	service := services.New(host)
	awslambda.Start(host.Gateway(api.Handlers(service), bulk.Handlers(service), compat.Handlers(service, nil)))
}
