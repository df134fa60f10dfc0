package api

import (
	"net/http"
	"unicode/utf8"

	"snip/shared/budget"
	"snip/shared/domain/access"
	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
	"snip/shared/http/httpx"
	"snip/shared/service"
	"snip/shared/storage/catalog"
)

func (a api) get(kind item.Kind) httpx.CallerHandler {
	return func(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
		seen, err := a.service.Get(r.Context(), caller, r.PathValue("id"))
		switch {
		case err != nil:
			return err
		case kind != service.AnyKind && seen.Kind != kind:
			return catalog.ErrNotFound
		case seen.Locked:
			return httpx.WriteJSON(w, http.StatusOK, apitypes.NewLockedItem(seen.Item))
		}
		out := a.describe(seen.Item, seen.CanEdit)
		if kind == item.Paste {
			if out.Content, err = a.textOf(r, seen.Item); err != nil {
				return err
			}
		}
		return httpx.WriteJSON(w, http.StatusOK, out)
	}
}

// textOf returns a paste's content if JSON can carry it exactly, and otherwise nothing.
func (a api) textOf(r *http.Request, it *item.Item) (string, error) {
	if it.Kind != item.Paste || it.Upload != nil || !it.Content.IsText() || it.Content.Size > item.MaxTextBytes {
		return "", nil
	}
	if err := budget.Reserve(r.Context(), budget.ToParse(it.Content.Size)); err != nil {
		return "", err
	}
	data, err := a.service.Bytes(r.Context(), it.Content)
	if err != nil || !utf8.Valid(data) {
		return "", err
	}
	return string(data), nil
}

func (a api) edit(kind item.Kind) httpx.CallerHandler {
	return func(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
		var options item.Options
		if err := httpx.ReadJSON(r, &options); err != nil {
			// Someone who may not edit the item is told that, whatever they sent.
			if _, refusal := a.service.Editable(r.Context(), caller, kind, r.PathValue("id")); refusal != nil {
				return refusal
			}
			return err
		}
		it, err := a.service.Edit(r.Context(), caller, kind, r.PathValue("id"), &options)
		if err != nil {
			return err
		}
		out := a.describe(it, true)
		if options.BaseRevision.Given { // the editor needs to see what their text was merged with
			if out.Content, err = a.textOf(r, it); err != nil {
				return err
			}
		}
		return httpx.WriteJSON(w, http.StatusOK, out)
	}
}

func (a api) delete(kind item.Kind) httpx.CallerHandler {
	return func(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
		id := r.PathValue("id")
		return writeDeleted(w, id, a.service.Delete(r.Context(), caller, kind, id))
	}
}

func writeDeleted(w http.ResponseWriter, id string, err error) error {
	if err != nil {
		return err
	}
	return httpx.WriteJSON(w, http.StatusOK, apitypes.Deleted{ID: id, Deleted: true})
}
