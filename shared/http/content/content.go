// Package content serves everything under /p/: an item's bytes, the opening of its gates, and its QR code.
// What a browser is shown instead comes from Pages.
package content

import (
	"net/http"
	"strconv"

	"snip/shared/budget"
	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/http/httpx"
	"snip/shared/http/route"
	"snip/shared/service"
	"snip/shared/storage/catalog"
)

// Pages draws what a browser sees. The cache headers are set before it is called.
type Pages interface {
	// Item shows a link's target, or a paste, which may be pending. opened is nil unless this request
	// passed the item's gates, in which case its bytes can be had in no other way.
	Item(w http.ResponseWriter, r *http.Request, viewable service.Viewable, opened *service.Opened) error
	// Gate asks before a sealed item is opened. openErr is why the last try, with this nonce, failed, or nil.
	Gate(w http.ResponseWriter, r *http.Request, viewable service.Viewable, openErr error, nonce string) error
	// Error explains any other failure.
	Error(w http.ResponseWriter, r *http.Request, err error)
}

// Config is what the handlers need.
type Config struct {
	Service *service.Service
	Pages   Pages
	// Streams is whether the host can carry a paste of any size. If not, large ones go by a signed URL.
	Streams bool
	// Visited counts a visit. It is nil where visits are counted from the CDN's logs.
	Visited func(catalog.Entry, *http.Request)
}

type view struct {
	Config
	sharing httpx.CachePolicy
}

// Handlers returns the handlers of the routes under /p/.
func Handlers(c Config) httpx.Handlers {
	v := &view{Config: c, sharing: httpx.NewCachePolicy(httpx.PasteCacheTTL, c.Service.Lag())}
	handlers := httpx.Handlers{}
	for name, h := range map[route.Route]httpx.CallerHandler{
		route.Show:  v.show,
		route.Open:  v.open,
		route.Raw:   v.raw,
		route.QRSVG: v.qr("image/svg+xml", qrSVG),
		route.QRPNG: v.qr("image/png", qrPNG),
	} {
		handlers[name] = v.withErrorPage(httpx.Authenticated(c.Service, h))
	}
	return handlers
}

func (v *view) withErrorPage(h httpx.Handler) httpx.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		err := h(w, r)
		if err != nil && httpx.WantsPage(r) {
			v.Pages.Error(w, r, err)
			return nil
		}
		return err
	}
}

var varyAccept = []string{"Accept"}

func (v *view) show(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	w.Header()["Vary"] = varyAccept
	viewable, err := v.Service.GetCached(r.Context(), caller, r.PathValue("id"))
	page := httpx.WantsPage(r)
	switch {
	case err != nil:
		return err
	case page && viewable.Locked:
		return v.Pages.Gate(w, r, viewable, nil, "")
	case viewable.Kind == item.Link && !viewable.Locked && !page:
		v.share(w, r, caller, viewable)
		return httpx.WriteText(w, http.StatusOK, viewable.URL+"\n")
	case !page:
		return v.sendRevision(w, r, caller, viewable)
	}
	v.share(w, r, caller, viewable)
	if viewable.Kind == item.Paste && viewable.Upload == nil {
		if err := budget.Reserve(r.Context(), budget.ToRender(min(viewable.Content.Size, item.MaxTextBytes))); err != nil {
			return err
		}
		v.count(viewable, r)
	}
	return v.Pages.Item(w, r, viewable, nil)
}

func (v *view) raw(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	viewable, err := v.Service.GetCached(r.Context(), caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	return v.sendRevision(w, r, caller, viewable)
}

// share lets shared caches keep an answer that anyone would get.
func (v *view) share(w http.ResponseWriter, r *http.Request, caller access.Caller, viewable service.Viewable) {
	if !caller.HasCredential() && !viewable.Gated() && viewable.Upload == nil {
		v.sharing.Allow(w, r, v.Service.Now(), viewable.Expires)
	}
}

// count leaves out a HEAD, and the later ranges of a download or a video.
func (v *view) count(viewable service.Viewable, r *http.Request) {
	ranges := r.Header["Range"]
	if v.Visited != nil && r.Method != http.MethodHead && (ranges == nil || ranges[0] == "bytes=0-") {
		v.Visited(viewable.Entry, r)
	}
}

// bytesQuery is the query of a request for bytes. Other parameters are someone's tracking, and are ignored.
type bytesQuery struct {
	download bool
	revision int
}

func bytesQueryOf(r *http.Request) (q bytesQuery, err error) {
	if r.URL.RawQuery == "" {
		return q, nil
	}
	query := r.URL.Query()
	if q.download = query.Has("download"); query.Has("revision") {
		if q.revision, err = strconv.Atoi(query.Get("revision")); err != nil || q.revision < 1 {
			return q, fault.InField("revision", "it must be a whole number from 1")
		}
	}
	return q, nil
}
