// Package web is snip's pages. They are rendered here from embedded templates; their scripts,
// in assets/js, call the JSON API, and the few forms that must work without scripts post here.
package web

import (
	"net/http"
	"sync"
	"time"

	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/http/httpx"
	"snip/shared/http/route"
	"snip/shared/http/web/render"
	"snip/shared/service"
)

// Site serves the pages' own routes, and implements content.Pages.
type Site struct {
	services  *service.Services
	renderer  *render.Renderer
	pastes    *render.Cache[pasteKey]
	policies  func() (policies, error)
	emptyHome func() ([]byte, error)
	// cachePolicy is for answers that change only with a deployment.
	cachePolicy httpx.CachePolicy
}

// New returns the site. It prepares nothing until a page is asked for, which keeps a function's start quick.
func New(svc *service.Services) *Site {
	s := &Site{
		services:    svc,
		renderer:    render.New(render.Budget),
		pastes:      render.NewCache[pasteKey](),
		policies:    sync.OnceValues(func() (policies, error) { return newPolicies(svc) }),
		cachePolicy: httpx.NewCachePolicy(time.Minute, 0),
	}
	s.emptyHome = sync.OnceValues(func() ([]byte, error) { return draw("home", s.describeHome(form{}, nil)) })
	return s
}

// Handlers returns the handlers of the pages' routes.
func (s *Site) Handlers() httpx.Handlers {
	identified := func(h httpx.CallerHandler) httpx.Handler { return httpx.Authenticated(s.services.Auth, h) }
	handlers := httpx.Handlers{
		route.Home:         s.shared(s.home),
		route.SubmitNew:    fromOwnPages(s.submitNew),
		route.ReceiveShare: s.receiveShare,
		route.NotFound:     func(http.ResponseWriter, *http.Request) error { return errNoPage },
		route.ReportPage:   s.reportPage,
		route.SubmitReport: fromOwnPages(s.submitReport),

		route.SignInPage:   s.signInPage,
		route.SignIn:       fromOwnPages(s.signIn),
		route.SignOut:      fromOwnPages(s.signOut),
		route.ItemsPage:    identified(s.accountPage("items")),
		route.ManagePage:   s.managePage,
		route.SettingsPage: identified(s.accountPage("settings")),
		route.ShareXFiles:  identified(s.shareX(item.Paste)),
		route.ShareXLinks:  identified(s.shareX(item.Link)),
		route.AdminPage:    identified(s.adminPage),

		route.Asset:    serveAsset,
		route.Manifest: s.shared(serveManifest),
		route.Favicon:  s.shared(serveFile("icon-192.png")),
		route.Robots:   s.shared(serveFile("robots.txt")),
	}
	for name, h := range handlers {
		handlers[name] = s.withErrorPage(h)
	}
	return handlers
}

var errNoPage = fault.New(fault.NotFound, "there is no such page")

func (s *Site) withErrorPage(h httpx.Handler) httpx.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := h(w, r); err != nil {
			s.Error(w, r, err)
		}
		return nil
	}
}

// shared lets caches keep the answer of a handler that never looks at who is calling.
func (s *Site) shared(h httpx.Handler) httpx.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		s.cachePolicy.Allow(w, r, time.Time{}, time.Time{})
		return h(w, r)
	}
}

var crossOrigin http.CrossOriginProtection

// fromOwnPages refuses a form that another site made the browser send.
func fromOwnPages(h httpx.Handler) httpx.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if crossOrigin.Check(r) != nil {
			return fault.New(fault.Forbidden, "this form was sent from another site, so nothing was done")
		}
		return h(w, r)
	}
}
