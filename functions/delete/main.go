// The delete function ends items. It leaves their bytes to the sweep.
package main

import (
	awslambda "github.com/aws/aws-lambda-go/lambda"

	"snip/shared/host/lambda"
	"snip/shared/host/lambda/parts"
	"snip/shared/http/api"
	"snip/shared/http/compat"
	"snip/shared/http/route"
)

func main() {
	host := lambda.Start(route.Delete)
	services := parts.Services(host, host.Tables())
	awslambda.Start(host.Gateway(api.Handlers(services), compat.Handlers(services, nil)))
}
