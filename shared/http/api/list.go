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
	"snip/shared/service/paging"
	"snip/shared/service/visits"
)

func (a api) listItems(r *http.Request, caller access.Caller, page paging.Page) (apitypes.Items, error) {
	query := r.URL.Query()
	filter := items.Filter{Kind: item.Kind(query.Get("kind")), Tag: query.Get("tag"), Words: query.Get("q")}
	switch order := query.Get("sort"); order {
	case "", "newest":
		found, next, err := a.Lister.List(r.Context(), caller, filter, page)
		describe := func(it *item.Item) apitypes.Item { return a.describe(it, true) }
		return apitypes.Items{Items: apitypes.ListOf(found, describe), Next: apitypes.Next(next)}, err
	case "visits":
		ranked, next, err := a.Lister.MostVisited(r.Context(), caller, filter, page)
		return apitypes.Items{Items: apitypes.ListOf(ranked, a.describeRanked), Next: apitypes.Next(next)}, err
	default:
		return apitypes.Items{}, fault.InField("sort", "%.40q is neither newest nor visits", order)
	}
}

func (a api) describeRanked(r visits.Ranked) apitypes.Item {
	out := a.describe(r.Item, true)
	out.Visits = &r.Total
	return out
}

func (a api) listRevisions(r *http.Request, caller access.Caller, page paging.Page) (apitypes.Revisions, error) {
	history, err := a.Lister.Revisions(r.Context(), caller, httpx.ItemName(r), page)
	if err != nil {
		return apitypes.Revisions{}, err
	}
	rawURL := a.describe(history.Item, true).RawURL
	return apitypes.Revisions{
		Next: apitypes.Next(history.Next),
		Revisions: apitypes.ListOf(history.Revisions, func(r item.Revision) apitypes.Revision {
			return apitypes.Revision{
				Revision: r.Number, CreatedAt: r.Content.Saved, Size: r.Content.Size,
				SHA256: hex.EncodeToString(r.Content.SHA256), RawURL: rawURL + "?revision=" + strconv.Itoa(r.Number),
			}
		}),
	}, nil
}

func (a api) getVisits(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	counts, err := a.Lister.Visits(r.Context(), caller, httpx.ItemName(r))
	if err != nil {
		return err
	}
	return httpx.WriteJSON(w, http.StatusOK, apitypes.Visits(counts))
}
