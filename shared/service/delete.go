package service

import (
	"context"

	"snip/shared/domain/access"
	"snip/shared/domain/item"
	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
)

// Delete ends an item, and with it any view that could still be had again. Its bytes go at the next sweep.
// An admin who deletes another's item takes it down: only an admin can use its name again.
// Any deletion by an admin closes the item's reports.
func (s *Service) Delete(ctx context.Context, caller access.Caller, kind item.Kind, name string) error {
	var e catalog.Entry
	err := kv.RetryOnConflict(ctx, func() (err error) {
		if e, err = s.editableOrHeld(ctx, caller, kind, name); err != nil {
			return err
		}
		if !caller.CanAdminister(e.Item) {
			return caller.Deny("only its owner can delete this item", ownersCredential)
		}
		change := catalog.Change{Old: e, EraseNow: true}
		if caller.Tier == access.Admin && caller.User != e.Owner {
			change.New = e.ToTombstone()
			change.New.Owner = item.TakenDown
		}
		return s.Catalog.Apply(ctx, change, s.Now())
	})
	if err == nil && caller.Tier == access.Admin {
		s.closeReports(ctx, e.Item)
	}
	return err
}
