package compat

import (
	"net/http"
	"time"

	"snip/shared/domain/access"
	"snip/shared/domain/item"
	"snip/shared/http/api"
	"snip/shared/http/httpx"
	"snip/shared/service"
)

// shortener is what the link shorteners' protocols do alike. They differ in the JSON, of type T, that describes a link.
type shortener[T any] struct {
	service  *service.Service
	describe func(link counted, shortURL string) T
}

func (s shortener[T]) describeOne(link counted) T {
	return s.describe(link, link.ShortURL(s.service.Settings.BaseURL))
}

// create answers with the given status, or with 200 for a link that reuse found.
func (s shortener[T]) create(w http.ResponseWriter, r *http.Request, caller access.Caller, options *item.Options, status int) error {
	created, err := s.service.CreateLink(r.Context(), caller, api.NewCreateRequest(r, options))
	switch {
	case err != nil:
		return err
	case created.Reused:
		return s.answer(w, r, created.Item)
	}
	return httpx.WriteJSON(w, status, s.describeOne(counted{Item: created.Item}))
}

func (s shortener[T]) get(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	link, err := s.service.Editable(r.Context(), caller, item.Link, r.PathValue("id"))
	if err != nil {
		return err
	}
	return s.answer(w, r, link.Item)
}

func (s shortener[T]) edit(w http.ResponseWriter, r *http.Request, caller access.Caller, options *item.Options) error {
	link, err := s.service.Edit(r.Context(), caller, item.Link, r.PathValue("id"), options)
	if err != nil {
		return err
	}
	return s.answer(w, r, link)
}

func (s shortener[T]) list(r *http.Request, caller access.Caller, w window) (links []T, total int, err error) {
	w.kind = item.Link
	found, total, err := list(r.Context(), s.service, caller, w)
	return api.DescribeAll(found, s.describeOne), total, err
}

func (s shortener[T]) answer(w http.ResponseWriter, r *http.Request, link *item.Item) error {
	links, err := withVisits(r.Context(), s.service, link)
	if err != nil {
		return err
	}
	return httpx.WriteJSON(w, http.StatusOK, s.describeOne(links[0]))
}

// reuseIfPlain asks for an existing link only when no other option is given, since that link would not have them.
func reuseIfPlain(o *item.Options) {
	if len(o.Given()) == 1 && o.URL.Given {
		o.Reuse = item.Set(true)
	}
}

func orNull[T comparable](value T) *T {
	if field := item.SetUnlessZero(value); field.Given {
		return &field.Value
	}
	return nil
}

// timeOrNull drops fractions of a second, which strict parsers of these protocols' times refuse.
func timeOrNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.Truncate(time.Second))
}
