// Package router joins the handlers that depend on one another, for the hosts that serve pages.
package router

import (
	"snip/shared/http/api"
	"snip/shared/http/compat"
	"snip/shared/http/content"
	"snip/shared/http/httpx"
	"snip/shared/http/route"
	"snip/shared/http/web"
	"snip/shared/service"
)

// Handlers returns the handlers of the API, the pages, items' content and other services' protocols.
func Handlers(s *service.Services, options content.Options) []httpx.Handlers {
	site := web.New(s)
	contents := content.Handlers(s, site, options)
	return []httpx.Handlers{api.Handlers(s), site.Handlers(), contents, compat.Handlers(s, contents[route.Raw])}
}
