// The delete function ends items. It leaves their bytes to the sweep.
package main

import (
	awslambda "github.com/aws/aws-lambda-go/lambda"

	"snip/shared/host/lambda"
	"snip/shared/http/api"
	"snip/shared/http/compat"
	"snip/shared/http/route"
	"snip/shared/service"
)

func main() {
	host := lambda.Start(route.Delete)
	rules := service.New(service.Config{Settings: host.Settings, Regions: host.Stores(nil), Tuning: host.Tuning()})
	awslambda.Start(host.Gateway(api.Handlers(rules), compat.Handlers(rules, nil)))
}
