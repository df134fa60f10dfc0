// The delete function ends items. It leaves their bytes to the sweep.
package main

import (
	"time"

	awslambda "github.com/aws/aws-lambda-go/lambda"

	"snip/shared/host/lambda"
	"snip/shared/host/lambda/parts"
	"snip/shared/http/api"
	"snip/shared/http/compat"
	"snip/shared/http/route"
	"snip/shared/service"
)

func main() {
	host := lambda.Start(route.Delete)
	services := service.New(parts.New(host.Settings, host.Tables(), time.Now))
	awslambda.Start(host.Gateway(api.Handlers(services), compat.Handlers(services, nil)))
}
