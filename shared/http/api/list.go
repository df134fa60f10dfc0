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
	"snip/shared/service"
	"snip/shared/service/visits"
)

func (a api) listItems(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	page, err := pageOf(r)
	if err != nil {
		return err
	}
	query := r.URL.Query()
	filter := service.Filter{Kind: item.Kind(query.Get("kind")), Tag: query.Get("tag"), Words: query.Get("q")}

	var out apitypes.Items
	switch order := query.Get("sort"); order {
	case "", "newest":
		items, next, err := a.service.List(r.Context(), caller, filter, page)
		if err != nil {
			return err
		}
		out.Items, out.Next = DescribeAll(items, func(it *item.Item) apitypes.Item { return a.describe(it, true) }), nextPage(next)
	case "visits":
		ranked, next, err := a.service.MostVisited(r.Context(), caller, filter, page)
		if err != nil {
			return err
		}
		out.Next = nextPage(next)
		out.Items = DescribeAll(ranked, func(r visits.Ranked) apitypes.Item {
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
	history, err := a.service.Revisions(r.Context(), caller, r.PathValue("id"), page)
	if err != nil {
		return err
	}
	rawURL := a.describe(history.Item, true).RawURL
	return httpx.WriteJSON(w, http.StatusOK, apitypes.Revisions{
		Next: nextPage(history.Next),
		Revisions: DescribeAll(history.Revisions, func(r item.Revision) apitypes.Revision {
			return apitypes.Revision{
				Revision: r.Number, CreatedAt: r.Content.Saved, Size: r.Content.Size,
				SHA256: hex.EncodeToString(r.Content.SHA256), RawURL: rawURL + "?revision=" + strconv.Itoa(r.Number),
			}
		}),
	})
}

func (a api) getVisits(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	counts, err := a.service.Visits(r.Context(), caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	return httpx.WriteJSON(w, http.StatusOK, apitypes.Visits(counts))
}
