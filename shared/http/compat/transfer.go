package compat

import (
	"net/http"

	"snip/shared/domain/access"
	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
	"snip/shared/http/httpx"
	"snip/shared/http/route"
	"snip/shared/service"
)

// transfer is the one route that transfer.sh needs besides the raw routes: the URL that they give in X-Url-Delete.
type transfer struct{ *service.Services }

func (t transfer) handlers() httpx.Handlers {
	return httpx.Handlers{route.TransferDelete: func(w http.ResponseWriter, r *http.Request) error {
		return httpx.Authenticated(t.Auth, t.delete)(w, withCredential(r, r.URL.Query().Get("token")))
	}}
}

func (transfer) writeError(w http.ResponseWriter, p apitypes.Problem) error {
	return httpx.WriteText(w, p.Status, p.Detail+"\n")
}

func (t transfer) delete(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	if err := t.Editor.Delete(r.Context(), caller, item.Paste, httpx.ItemName(r)); err != nil {
		return err
	}
	return httpx.WriteText(w, http.StatusOK, "")
}
