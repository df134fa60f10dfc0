package bulk

import (
	"cmp"
	"encoding/hex"
	"net/http"
	"net/netip"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/domain/target"
	"snip/shared/format/apitypes"
	"snip/shared/http/httpx"
	"snip/shared/service/auth"
	"snip/shared/service/backup"
	"snip/shared/service/blocklist"
	"snip/shared/service/linkid"
	"snip/shared/service/reports"
	"snip/shared/service/visits"
)

func (h handlers) exportArchive(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	query, badQuery := httpx.Query(r)
	forBackup, badSwitch := switchOf(query, "backup")
	format, badFormat := formatOf(r)
	if err := cmp.Or(badQuery, badSwitch, badFormat); err != nil {
		return err
	}
	purpose := backup.ForMove
	if forBackup && format < 2 {
		purpose = backup.ForBackupWithoutPausing
	} else if forBackup {
		purpose = backup.ForBackup
	}
	return writePage(w, func(limit int) (any, error) {
		page, err := h.Backups.Export(r.Context(), caller, purpose, query.Get("cursor"), limit)
		if err != nil {
			return nil, err
		}
		entries := entriesOf(page.Archive)
		for _, entry := range entries {
			if entry.Format() > format {
				return nil, errOldClient(entry.Item.ID, entry.Format())
			}
		}
		return apitypes.ArchivePage{Entries: entries, Format: format, Pending: page.Pending, Limited: page.Limited, Next: apitypes.Next(page.Next)}, nil
	})
}

func (h handlers) restoreArchive(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	if err := caller.RequireAdmin(); err != nil {
		return err
	}
	var in apitypes.RestoreEntries
	if err := httpx.ReadJSON(r, &in); err != nil {
		return err
	}
	if len(in.Entries) > apitypes.MaxEntries {
		return fault.New(fault.TooLarge, "one request restores at most %d entries", apitypes.MaxEntries)
	}
	part := backup.Archive{Counters: map[int]linkid.Counter{}}
	for _, entry := range in.Entries {
		if err := addEntry(&part, entry); err != nil {
			return err
		}
	}
	restored, err := h.Backups.Restore(r.Context(), caller, part)
	if err != nil {
		return err
	}
	report := apitypes.RestoreReport{
		Created: restored.Created, Present: restored.Present, Ended: restored.Ended, Awaited: restored.Awaited, Paused: restored.Paused,
		Format: apitypes.ArchiveFormat,
	}
	for _, refused := range restored.Refused {
		report.Refused = append(report.Refused, apitypes.RefusedItem(refused))
	}
	return httpx.WriteJSON(w, http.StatusOK, report)
}

func entriesOf(part backup.Archive) (entries []apitypes.Entry) {
	for digit, c := range part.Counters {
		entries = append(entries, apitypes.Entry{Counter: &apitypes.SavedCounter{Region: digit, Key: c.Key, Next: c.Next, BeganAt: c.Began}})
	}
	for _, k := range part.Keys {
		entries = append(entries, apitypes.Entry{Key: &apitypes.SavedKey{ID: k.ID, Hash: k.Hash, User: k.User, Tier: string(k.Tier), CreatedAt: k.Created}})
	}
	if b := part.Moderation.Blocks; len(b.Domains)+len(b.Addresses) > 0 {
		entries = append(entries, apitypes.Entry{Blocks: &apitypes.Blocks{Domains: b.Domains, Addresses: apitypes.ListOf(b.Addresses, netip.Prefix.String)}})
	}
	for _, r := range part.Moderation.Reports {
		entries = append(entries, apitypes.Entry{Report: &apitypes.Report{
			ID: r.ID, Item: r.Item, Reason: r.Reason, CreatedAt: r.Created, Fingerprint: r.Fingerprint, Key: r.Key,
		}})
	}
	for _, saved := range part.Items {
		entry := apitypes.Entry{Item: (*apitypes.SavedItem)(saved.Item), RestorePaused: saved.RestorePaused}
		if saved.Counts.Total+saved.Counts.Bots > 0 {
			entry.Visits = new(apitypes.Visits(saved.Counts))
		}
		if c := saved.Revision.Content; saved.Revision.Number > 0 {
			entry.Revision = &apitypes.SavedRevision{
				Number: saved.Revision.Number, CreatedAt: c.Saved, Size: c.Size, SHA256: hex.EncodeToString(c.SHA256), Data: saved.Data,
			}
		}
		entries = append(entries, entry)
	}
	return entries
}

func addEntry(part *backup.Archive, e apitypes.Entry) error {
	if c := e.Counter; c != nil {
		part.Counters[c.Region] = linkid.Counter{Key: c.Key, Next: c.Next, Began: c.BeganAt}
	}
	if k := e.Key; k != nil {
		part.Keys = append(part.Keys, auth.Key{ID: k.ID, Hash: k.Hash, User: k.User, Tier: access.Tier(k.Tier), Created: k.CreatedAt})
	}
	if e.Item != nil {
		saved := backup.Saved{Item: (*item.Item)(e.Item), Withdrawn: e.Withdrawn, RestorePaused: e.RestorePaused}
		if e.Visits != nil {
			saved.Counts = visits.Counts(*e.Visits)
		}
		if r := e.Revision; r != nil {
			sum, _ := hex.DecodeString(r.SHA256) // what is not hex matches no bytes
			saved.Revision, saved.Data = item.Revision{Number: r.Number, Content: item.Content{Size: r.Size, SHA256: sum, Saved: r.CreatedAt}}, r.Data
		}
		part.Items = append(part.Items, saved)
	}
	if r := e.Report; r != nil {
		part.Moderation.Reports = append(part.Moderation.Reports, reports.Report{
			ID: r.ID, Item: r.Item, Reason: r.Reason, Created: r.CreatedAt, Fingerprint: r.Fingerprint, Key: r.Key,
		})
	}
	if e.Blocks != nil {
		return addBlocks(&part.Moderation.Blocks, *e.Blocks)
	}
	return nil
}

func addBlocks(blocks *blocklist.Blocks, saved apitypes.Blocks) error {
	for _, typed := range saved.Domains {
		domain, err := target.Host(typed)
		if err != nil {
			return fault.InField("blocks", "%v", err)
		}
		blocks.Domains = append(blocks.Domains, domain)
	}
	for _, typed := range saved.Addresses {
		addresses, err := blocklist.ParseRange(typed)
		if err != nil {
			return fault.InField("blocks", "%.60q is not a range of addresses", typed)
		}
		blocks.Addresses = append(blocks.Addresses, addresses)
	}
	return nil
}
