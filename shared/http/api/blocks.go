package api

import (
	"context"
	"net/http"
	"net/netip"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/format/apitypes"
	"snip/shared/http/httpx"
	"snip/shared/service/paging"
)

func (a api) addBlock(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	block, err := readAsAdmin[apitypes.Block](r, caller)
	switch {
	case err != nil:
	case (block.Domain == "") == (block.Address == ""):
		err = fault.New(fault.Invalid, "give either a domain or an address")
	case block.Domain != "":
		block.Domain, err = a.Moderation.BlockDomain(r.Context(), caller, block.Domain)
	default:
		block.Address, err = a.Moderation.BlockAddress(r.Context(), caller, block.Address)
	}
	if err != nil {
		return err
	}
	return httpx.WriteJSON(w, http.StatusCreated, block)
}

// changeBlocks serves a route whose body is the text of a list.
func changeBlocks(change func(context.Context, access.Caller, string) (apitypes.BlockChanges, error)) httpx.CallerHandler {
	return func(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
		if err := caller.RequireAdmin(); err != nil {
			return err
		}
		list, err := httpx.ReadBody(r)
		if err != nil {
			return err
		}
		changes, err := change(r.Context(), caller, string(list))
		if err != nil {
			return err
		}
		return httpx.WriteJSON(w, http.StatusOK, changes)
	}
}

func (a api) listBlocks(r *http.Request, caller access.Caller, page paging.Page) (apitypes.BlockPage, error) {
	found, err := a.Moderation.ListBlocks(r.Context(), caller, r.URL.Query().Get("q"), page)
	return apitypes.BlockPage{
		Blocks: apitypes.Blocks{Domains: found.Domains, Addresses: apitypes.ListOf(found.Addresses, netip.Prefix.String)},
		Total:  found.Total, Next: apitypes.Next(found.Next),
	}, err
}
