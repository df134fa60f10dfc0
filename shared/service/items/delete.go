package items

import (
	"context"
	"log/slog"

	"snip/shared/domain/access"
	"snip/shared/domain/item"
	"snip/shared/domain/naming"
	"snip/shared/storage/catalog"
	"snip/shared/storage/kv"
)

// Delete ends an item, and with it any view that could still be had again. Its bytes go at the next sweep.
// An admin who deletes another's item takes it down: only an admin can use its name again.
// Any deletion by an admin closes the item's reports.
func (e *Editor) Delete(ctx context.Context, caller access.Caller, kind item.Kind, name naming.Name) error {
	var old catalog.Entry
	err := kv.RetryOnConflict(ctx, func() (err error) {
		if old, err = e.reader.getEditableOrRetained(ctx, caller, kind, name); err != nil {
			return err
		}
		if !caller.CanAdminister(old.Item) {
			return caller.Deny("only its owner can delete this item", ownersCredential)
		}
		_, err = e.cfg.Catalog.Commit(ctx, caller.Principal, catalog.Change{Old: old, DeletedByActor: true}, e.cfg.Now())
		return err
	})
	if err == nil && caller.Admin {
		// A report that this misses shows that its item has ended.
		if err := e.cfg.Reports.DismissAll(ctx, old.Item); err != nil {
			slog.WarnContext(ctx, "the reports of a deleted item are still open", "error", err)
		}
	}
	return err
}
