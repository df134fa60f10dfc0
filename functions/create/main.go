// The create function makes links, and pastes that fit in a request.
package main

import (
	awslambda "github.com/aws/aws-lambda-go/lambda"

	"snip/shared/host/lambda"
	"snip/shared/host/lambda/services"
	"snip/shared/http/api"
	"snip/shared/http/compat"
	"snip/shared/http/route"
)

func main() {
	host := lambda.Start(route.Create)
	rules := services.New(host)
	awslambda.Start(host.Gateway(api.Handlers(rules), compat.Handlers(rules, nil)))
}
