// The resolve function follows short links. It only reads.
package main

import (
	"time"

	awslambda "github.com/aws/aws-lambda-go/lambda"

	"snip/shared/host/lambda"
	"snip/shared/http/httpx"
	"snip/shared/http/redirect"
	"snip/shared/http/route"
	"snip/shared/service/blocklist"
	"snip/shared/storage/catalog"
)

func main() {
	host := lambda.Start(route.Resolve)
	regions, tuning := host.Stores(nil), host.Tuning()
	awslambda.Start(host.Gateway(redirect.Handlers(redirect.Config{
		Catalog: catalog.New(regions, tuning),
		Blocks:  blocklist.New(regions, tuning.Lag),
		Sharing: httpx.NewCachePolicy(host.Settings.LinkCacheLife, tuning.Lag),
		Now:     time.Now,
	})))
}
