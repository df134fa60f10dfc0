package api

import (
	"cmp"
	"net/http"

	"snip/shared/domain/access"
	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
	"snip/shared/http/httpx"
	"snip/shared/service"
)

func (a api) createLink(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	req, err := a.readCreateRequest(r, caller)
	if err != nil {
		return err
	}
	created, err := a.service.CreateLink(r.Context(), caller, req)
	return a.writeCreated(w, created, err)
}

func (a api) createPaste(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	req, err := a.readCreateRequest(r, caller)
	if err != nil {
		return err
	}
	created, err := a.service.CreatePaste(r.Context(), caller, req)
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

func (a api) createReused(w http.ResponseWriter, r *http.Request, caller access.Caller, req service.CreateRequest) error {
	req.Options.Reuse = item.Set(true)
	created, err := a.service.CreateLink(r.Context(), caller, req)
	return a.writeCreated(w, created, err)
}

func (a api) readCreateRequest(r *http.Request, caller access.Caller) (service.CreateRequest, error) {
	if err := a.service.MayCreate(caller); err != nil {
		return service.CreateRequest{}, err
	}
	options := new(item.Options)
	if err := httpx.ReadJSON(r, options); err != nil {
		return service.CreateRequest{}, err
	}
	return createRequestOf(r, options)
}

// NewCreateRequest returns the draft of a request with these options, and the request's idempotency key.
func NewCreateRequest(r *http.Request, options *item.Options) service.CreateRequest {
	req := service.CreateRequest{Options: options, Size: -1}
	if key := r.Header.Get(apitypes.HeaderIdempotency); key != "" {
		req.Idempotency = service.Idempotency{Key: key, Request: r.Method + " " + r.URL.RequestURI()}
	}
	return req
}

// createRequestOf adds the options in a request's query and headers. The JSON routes
// take them too, since to overlook an expiry or a password there would be a leak.
func createRequestOf(r *http.Request, options *item.Options) (service.CreateRequest, error) {
	req := NewCreateRequest(r, options)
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

func (a api) writeCreated(w http.ResponseWriter, created service.Created, err error) error {
	if err != nil {
		return err
	}
	out := a.describe(created.Item, true)
	out.Token = created.Token
	return httpx.WriteJSON(w, createdStatus(created), &out)
}

func createdStatus(created service.Created) int {
	if created.Reused {
		return http.StatusOK
	}
	return http.StatusCreated
}
