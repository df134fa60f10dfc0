package api

import (
	"cmp"
	"net/http"

	"snip/shared/domain/access"
	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
	"snip/shared/http/httpx"
	"snip/shared/service/items"
)

func (a api) createLink(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	req, err := a.readCreateRequest(r, caller)
	if err != nil {
		return err
	}
	created, err := a.Creator.CreateLink(r.Context(), caller, req)
	return a.writeCreated(w, created, err)
}

func (a api) createPaste(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	req, err := a.readCreateRequest(r, caller)
	if err != nil {
		return err
	}
	created, err := a.Creator.CreatePaste(r.Context(), caller, req)
	return a.writeCreated(w, created, err)
}

func (a api) shorten(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	req, err := a.readCreateRequest(r, caller)
	if err != nil {
		return err
	}
	return a.createReused(w, r, caller, req)
}

func (a api) shortenPath(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	req, err := createRequestOf(r, &item.Options{URL: item.Set(r.PathValue("url"))})
	if err != nil {
		return err
	}
	return a.createReused(w, r, caller, req)
}

func (a api) createReused(w http.ResponseWriter, r *http.Request, caller access.Caller, req items.CreateRequest) error {
	req.Options.Reuse = item.Set(true)
	created, err := a.Creator.CreateLink(r.Context(), caller, req)
	return a.writeCreated(w, created, err)
}

func (a api) readCreateRequest(r *http.Request, caller access.Caller) (items.CreateRequest, error) {
	if err := a.Validator.CheckCreate(caller); err != nil {
		return items.CreateRequest{}, err
	}
	options := new(item.Options)
	if err := httpx.ReadJSON(r, options); err != nil {
		return items.CreateRequest{}, err
	}
	return createRequestOf(r, options)
}

// createRequestOf adds the options in a request's query and headers. The JSON routes
// take them too, since to overlook an expiry or a password there would be a leak.
func createRequestOf(r *http.Request, options *item.Options) (items.CreateRequest, error) {
	req := items.CreateRequest{Options: options, Idempotency: httpx.IdempotencyKey(r)}
	query, err := httpx.Query(r)
	if err != nil {
		return req, err
	}
	for name, values := range query {
		for _, value := range values {
			if err := options.SetText(name, value); err != nil {
				return req, err
			}
		}
	}
	if password := r.Header[apitypes.HeaderPassword]; password != nil {
		err = options.SetText("password", password[0])
	}
	return req, cmp.Or(err, setTransferOptions(r.Header, options))
}

func (a api) writeCreated(w http.ResponseWriter, created items.Created, err error) error {
	if err != nil {
		return err
	}
	out := a.describe(created.Item, true)
	out.Token = created.Token
	return httpx.WriteJSON(w, createdStatus(created), &out)
}

func createdStatus(created items.Created) int {
	if created.Reused {
		return http.StatusOK
	}
	return http.StatusCreated
}
