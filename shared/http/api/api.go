// Package api is the JSON API, and the raw routes for curl.
package api

import (
	"net/http"
	"strconv"

	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/http/httpx"
	"snip/shared/http/openapi"
	"snip/shared/http/route"
	"snip/shared/service"
	"snip/shared/service/items"
	"snip/shared/service/paging"
)

type api struct{ *service.Services }

// Handlers returns the handlers of the API's routes.
func Handlers(s *service.Services) httpx.Handlers {
	a := api{s}
	handlers := httpx.Handlers{route.OpenAPI: serveOpenAPI, route.Health: a.health, route.Preflight: preflight}
	for name, h := range map[route.Route]httpx.CallerHandler{
		route.CreateLink:   a.createLink,
		route.CreatePaste:  a.createPaste,
		route.Shorten:      a.shorten,
		route.ShortenSlash: a.shorten,
		route.ShortenPath:  a.shortenPath,
		route.PostRaw:      a.postRaw,
		route.PutRaw:       a.putRaw,

		route.BeginUpload:    a.beginUpload,
		route.ResumeUpload:   a.resumeUpload,
		route.CompleteUpload: a.completeUpload,

		route.GetLink:       a.get(item.Link),
		route.GetPaste:      a.get(item.Paste),
		route.GetItem:       a.get(items.AnyKind),
		route.EditLink:      a.edit(item.Link),
		route.EditPaste:     a.edit(item.Paste),
		route.DeleteLink:    a.delete(item.Link),
		route.DeletePaste:   a.delete(item.Paste),
		route.DeleteItem:    a.delete(items.AnyKind),
		route.ListItems:     a.listItems,
		route.ListRevisions: a.listRevisions,
		route.GetVisits:     a.getVisits,

		route.WhoAmI:        a.whoAmI,
		route.CreateKey:     a.createKey,
		route.ListKeys:      a.listKeys,
		route.RevokeKey:     a.revokeKey,
		route.AddBlock:      a.addBlock,
		route.AddBlocks:     changeBlocks(s.Moderation.BlockAll),
		route.RemoveBlocks:  changeBlocks(s.Moderation.UnblockAll),
		route.ListBlocks:    a.listBlocks,
		route.RemoveBlock:   a.removeBlock,
		route.CreateReport:  a.createReport,
		route.ListReports:   a.listReports,
		route.DismissReport: a.dismissReport,
		route.TakeDown:      a.takeDown,
	} {
		handlers[name] = httpx.Authenticated(s.Auth, h)
	}
	return handlers
}

func serveOpenAPI(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "application/json")
	httpx.Write(w, http.StatusOK, openapi.Document)
	return nil
}

func (a api) health(w http.ResponseWriter, r *http.Request) error {
	if err := a.Ping(r.Context()); err != nil {
		return err
	}
	return httpx.WriteJSON(w, http.StatusOK, map[string]string{"status": "ok"})
}

func preflight(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Access-Control-Allow-Methods", "GET, HEAD, POST, PUT, PATCH, DELETE")
	// The wildcard does not cover Authorization.
	w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Idempotency-Key, X-Password, *")
	w.Header().Set("Access-Control-Max-Age", "86400")
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func pageOf(r *http.Request) (paging.Page, error) {
	query, err := httpx.Query(r)
	page := paging.Page{Cursor: query.Get("cursor")}
	if limit := query.Get("limit"); err == nil && limit != "" {
		if page.Limit, err = strconv.Atoi(limit); err != nil || page.Limit < 1 {
			err = fault.InField("limit", "it must be a number between 1 and %d", paging.MaxSize)
		}
	}
	return page, err
}
