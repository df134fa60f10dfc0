package server

import (
	"net/http"
	"strings"
	"time"

	"snip/shared/http/api"
	"snip/shared/http/bulk"
	"snip/shared/http/compat"
	"snip/shared/http/content"
	"snip/shared/http/httpx"
	"snip/shared/http/redirect"
	"snip/shared/http/route"
	"snip/shared/http/signedurl"
	"snip/shared/http/web"
	"snip/shared/service/visits"
	"snip/shared/storage/blob/disk"
	"snip/shared/storage/catalog"
)

func (s *Server) handler(proxies proxyTrust, now func() time.Time) http.Handler {
	visited := func(e catalog.Entry, r *http.Request) {
		s.counter.Count(e, visits.Visitor{UserAgent: first(r.Header["User-Agent"]), Referrer: first(r.Header["Referer"]), Country: proxies.country(r)})
	}
	site := web.New(s.Service)
	views := content.Handlers(content.Config{Service: s.Service, Pages: site, Streams: true, Visited: visited})
	s.mux = httpx.NewMux(route.All(),
		redirect.Handlers(redirect.Config{
			Catalog: s.Service.Catalog, Blocks: s.Service.Blocks, Now: now, Visited: visited,
			Sharing: httpx.NewCachePolicy(s.Service.Settings.LinkCacheLife, 0),
		}),
		api.Handlers(s.Service),
		views,
		compat.Handlers(s.Service, views[route.Raw]),
		site.Handlers(),
		bulk.Handlers(s.Service),
	)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, disk.Prefix) {
			signedurl.Handler{Blobs: s.data.Blobs}.ServeHTTP(w, r)
		} else {
			s.mux.ServeHTTP(w, r)
		}
	})
}

func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}
