package compat

import (
	"net/http"
	"unicode/utf8"

	"snip/shared/budget"
	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
	"snip/shared/http/httpx"
	"snip/shared/http/route"
	"snip/shared/service"
	"snip/shared/service/items"
)

type hastebin struct {
	*service.Services
	raw httpx.Handler
}

type hastebinDocument struct {
	Data string `json:"data,omitzero"`
	Key  string `json:"key"`
}

func (h hastebin) handlers() httpx.Handlers {
	return httpx.Handlers{
		route.HastebinCreate: onlyFromBody(httpx.Authenticated(h.Auth, h.create)),
		route.HastebinGet:    httpx.Authenticated(h.Auth, h.get),
		route.HastebinRaw:    h.raw,
	}
}

func (hastebin) writeError(w http.ResponseWriter, p apitypes.Problem) error {
	return httpx.WriteJSON(w, p.Status, map[string]string{"message": p.Detail})
}

func (h hastebin) create(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	req := items.CreateRequest{Options: new(item.Options), Idempotency: httpx.IdempotencyKey(r)}
	req.Body, req.Size = httpx.Body(r.Body), r.ContentLength
	if httpx.IsMultipart(r) {
		form, err := readForm(r)
		if err != nil {
			return err
		}
		req = textRequest(r, req.Options, form.Get("data"))
	}
	created, err := h.Creator.CreatePaste(r.Context(), caller, req)
	if err != nil {
		return err
	}
	w.Header().Set(apitypes.HeaderToken, created.Token)
	return httpx.WriteJSON(w, http.StatusOK, hastebinDocument{Key: created.Item.ID})
}

func (h hastebin) get(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	viewable, err := h.Reader.Get(r.Context(), caller, httpx.ItemName(r))
	if err != nil {
		return err
	}
	content, err := h.Reader.Content(r.Context(), caller, viewable, 0)
	if err != nil {
		return err
	}
	if content.Size <= item.MaxInMemoryBytes {
		if err := budget.Reserve(r.Context(), budget.ToParse(content.Size)); err != nil {
			return err
		}
		data, err := h.Reader.Bytes(r.Context(), content)
		if err != nil {
			return err
		}
		if utf8.Valid(data) {
			return httpx.WriteJSON(w, http.StatusOK, hastebinDocument{Data: string(data), Key: viewable.ID})
		}
	}
	return fault.New(fault.Invalid, "JSON carries only UTF-8 text of at most 1 MiB; this paste is at %s/raw", viewable.PagePath())
}
