// Package redirect follows short links. It only reads, ignores credentials, and links
// little, since it is the whole of the function that most requests reach.
package redirect

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/domain/naming"
	"snip/shared/http/httpx"
	"snip/shared/http/route"
	"snip/shared/service/blocklist"
	"snip/shared/storage/catalog"
)

// Config is what the handlers read.
type Config struct {
	Catalog *catalog.Catalog
	Blocks  *blocklist.Blocklist
	Sharing httpx.CachePolicy
	Now     func() time.Time
	// Visited counts a visit. It is nil where visits are counted from the CDN's logs.
	Visited func(catalog.Entry, *http.Request)
}

// Handlers returns the handlers of the resolve function.
func Handlers(c Config) httpx.Handlers {
	return httpx.Handlers{route.Visit: c.visit, route.Expand: c.expand}
}

func (c *Config) visit(w http.ResponseWriter, r *http.Request) error {
	name, now := r.URL.Path[1:], c.Now()
	if first, _, _ := strings.Cut(name, "/"); naming.Reserved(first) {
		if !httpx.WantsPage(r) || first == "api" {
			return httpx.ErrNoRoute
		}
		notFound(w, r)
		return nil
	}
	e, err := c.find(r, name, now)
	preview := false
	if fault.Is(err, fault.NotFound) {
		if name, preview = strings.CutSuffix(name, "+"); preview {
			e, err = c.find(r, name, now)
		}
	}
	switch {
	case fault.Is(err, fault.NotFound):
		notFound(w, r)
	case err != nil:
		return err
	case preview || e.Kind == item.Paste || e.Gated() && !e.Expired(now):
		page := e.PagePath()
		if e.ForwardQuery && r.URL.RawQuery != "" {
			page += "?" + r.URL.RawQuery
		}
		httpx.Redirect(w, http.StatusFound, page)
	default:
		status := http.StatusFound
		if e.Permanent && !e.Expired(now) {
			status = http.StatusMovedPermanently
		}
		if c.Visited != nil && r.Method == http.MethodGet {
			c.Visited(e, r)
		}
		c.send(w, r, e.Item, status, now)
	}
	return nil
}

// notFound passes a browser the name that it tried, which the redirect takes out of its address bar.
func notFound(w http.ResponseWriter, r *http.Request) {
	page := "/-/not-found"
	if name := r.URL.Path[1:]; httpx.WantsPage(r) && len(name) <= naming.MaxNameBytes {
		page += "?name=" + url.QueryEscape(name)
	}
	httpx.Redirect(w, http.StatusFound, page)
}

func (c *Config) expand(w http.ResponseWriter, r *http.Request) error {
	now := c.Now()
	e, err := c.find(r, r.PathValue("id"), now)
	switch {
	case err != nil:
		return err
	case e.Gated() && !e.Expired(now):
		return fault.New(fault.Forbidden, "this item is gated").WithHint("open it with POST %s", e.PagePath())
	case e.Kind != item.Link:
		return fault.New(fault.NotFound, "this is a paste, which has no target")
	}
	c.send(w, r, e.Item, http.StatusMovedPermanently, now)
	return nil
}

// find returns an item that anyone may know of. An expired one is a link with a fallback.
func (c *Config) find(r *http.Request, name string, now time.Time) (e catalog.Entry, err error) {
	blocks, unread := c.Blocks.CurrentWhile(r.Context(), now, func() { e, err = c.Catalog.ResolveCached(r.Context(), name, now) })
	switch {
	case err != nil:
		return e, err
	case !e.Visible(now) || e.Private && e.Expired(now):
		return e, catalog.ErrNotFound
	case e.Kind != item.Link:
		return e, nil
	case unread != nil:
		return e, unread
	}
	blocked, err := blocks.HasTarget(r.Context(), e.Destination(now, ""))
	if blocked {
		return e, catalog.ErrNotFound
	}
	return e, err
}

func (c *Config) send(w http.ResponseWriter, r *http.Request, link *item.Item, status int, now time.Time) {
	// The CDN leaves the query out of a short link's cache key, so an answer that depends on it cannot be shared.
	if !link.ForwardQuery && !link.Gated() {
		c.Sharing.Allow(w, r, now, link.Expires)
	}
	httpx.Redirect(w, status, link.Destination(now, r.URL.RawQuery))
}
