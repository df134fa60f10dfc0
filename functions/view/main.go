// The view function serves pastes and pages, and opens gated items.
package main

import (
	awslambda "github.com/aws/aws-lambda-go/lambda"

	"snip/shared/host/lambda"
	"snip/shared/host/lambda/services"
	"snip/shared/http/api"
	"snip/shared/http/compat"
	"snip/shared/http/content"
	"snip/shared/http/route"
	"snip/shared/http/web"
)

func main() {
	host := lambda.Start(route.View)
	rules := services.New(host)
	site := web.New(rules)
	views := content.Handlers(content.Config{Service: rules, Pages: site})
	awslambda.Start(host.Gateway(api.Handlers(rules), views, site.Handlers(), compat.Handlers(rules, views[route.Raw])))
}
