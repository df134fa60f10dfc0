package api

import (
	"encoding/hex"
	"net/http"
	"strconv"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
	"snip/shared/http/httpx"
	"snip/shared/service/items"
	"snip/shared/service/visits"
)

func (a api) listItems(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	page, err := pageOf(r)
	if err != nil {
		return err
	}
	query := r.URL.Query()
	filter := items.Filter{Kind: item.Kind(query.Get("kind")), Tag: query.Get("tag"), Words: query.Get("q")}

	var out apitypes.Items
	switch order := query.Get("sort"); order {
	case "", "newest":
		found, next, err := a.Lister.List(r.Context(), caller, filter, page)
		if err != nil {
			return err
		}
		out.Items, out.Next = apitypes.ListOf(found, func(it *item.Item) apitypes.Item { return a.describe(it, true) }), apitypes.Next(next)
	case "visits":
		ranked, next, err := a.Lister.MostVisited(r.Context(), caller, filter, page)
		if err != nil {
			return err
		}
		out.Next = apitypes.Next(next)
		out.Items = apitypes.ListOf(ranked, func(r visits.Ranked) apitypes.Item {
			described := a.describe(r.Item, true)
			described.Visits = &r.Total
			return described
		})
	default:
		return fault.InField("sort", "%.40q is neither newest nor visits", order)
	}
	return httpx.WriteJSON(w, http.StatusOK, out)
}

func (a api) listRevisions(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	page, err := pageOf(r)
	if err != nil {
		return err
	}
	history, err := a.Lister.Revisions(r.Context(), caller, httpx.ItemName(r), page)
	if err != nil {
		return err
	}
	rawURL := a.describe(history.Item, true).RawURL
	return httpx.WriteJSON(w, http.StatusOK, apitypes.Revisions{
		Next: apitypes.Next(history.Next),
		Revisions: apitypes.ListOf(history.Revisions, func(r item.Revision) apitypes.Revision {
			return apitypes.Revision{
				Revision: r.Number, CreatedAt: r.Content.Saved, Size: r.Content.Size,
				SHA256: hex.EncodeToString(r.Content.SHA256), RawURL: rawURL + "?revision=" + strconv.Itoa(r.Number),
			}
		}),
	})
}

func (a api) getVisits(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	counts, err := a.Lister.Visits(r.Context(), caller, httpx.ItemName(r))
	if err != nil {
		return err
	}
	return httpx.WriteJSON(w, http.StatusOK, apitypes.Visits(counts))
}
