// Package api is the JSON API, and the raw routes for curl.
package api

import (
	"net/http"
	"strconv"

	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/http/httpx"
	"snip/shared/http/openapi"
	"snip/shared/service"
)

type api struct{ service *service.Service }

// Handlers returns the handlers of the API's routes.
func Handlers(s *service.Service) httpx.Handlers {
	a := api{s}
	handlers := httpx.Handlers{"openAPI": serveOpenAPI, "health": a.health, "preflight": preflight}
	for name, h := range map[string]httpx.CallerHandler{
		"createLink":   a.createLink,
		"createPaste":  a.createPaste,
		"shorten":      a.shorten,
		"shortenSlash": a.shorten,
		"shortenPath":  a.shortenPath,
		"postRaw":      a.postRaw,
		"putRaw":       a.putRaw,

		"beginUpload":    a.beginUpload,
		"resumeUpload":   a.resumeUpload,
		"completeUpload": a.completeUpload,

		"getLink":       a.get(item.Link),
		"getPaste":      a.get(item.Paste),
		"getItem":       a.get(service.AnyKind),
		"editLink":      a.edit(item.Link),
		"editPaste":     a.edit(item.Paste),
		"deleteLink":    a.delete(item.Link),
		"deletePaste":   a.delete(item.Paste),
		"deleteItem":    a.delete(service.AnyKind),
		"listItems":     a.listItems,
		"listRevisions": a.listRevisions,
		"getVisits":     a.getVisits,

		"whoAmI":        a.whoAmI,
		"createKey":     a.createKey,
		"listKeys":      a.listKeys,
		"revokeKey":     a.revokeKey,
		"addBlock":      a.addBlock,
		"addBlocks":     changeBlocks(s.BlockAll),
		"removeBlocks":  changeBlocks(s.UnblockAll),
		"listBlocks":    a.listBlocks,
		"removeBlock":   a.removeBlock,
		"createReport":  a.createReport,
		"listReports":   a.listReports,
		"dismissReport": a.dismissReport,
		"takeDown":      a.takeDown,
	} {
		handlers[name] = httpx.Authenticated(s, h)
	}
	return handlers
}

func serveOpenAPI(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "application/json")
	httpx.Write(w, http.StatusOK, openapi.Document)
	return nil
}

func (a api) health(w http.ResponseWriter, r *http.Request) error {
	if err := a.service.Healthy(r.Context()); err != nil {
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

func pageOf(r *http.Request) (service.Page, error) {
	query, err := httpx.Query(r)
	page := service.Page{Cursor: query.Get("cursor")}
	if limit := query.Get("limit"); err == nil && limit != "" {
		if page.Limit, err = strconv.Atoi(limit); err != nil || page.Limit < 1 {
			err = fault.InField("limit", "it must be a number between 1 and %d", service.MaxPageSize)
		}
	}
	return page, err
}
