package bulk

import (
	"snip/shared/domain/fault"
	"snip/shared/domain/target"
	"snip/shared/format/apitypes"
	"snip/shared/service/backup"
	"snip/shared/service/blocklist"
	"snip/shared/service/reports"
)

func abuseEntries(part backup.Moderation) (entries []apitypes.Entry) {
	blocks := apitypes.Blocks{Domains: part.Blocks.Domains}
	for _, addresses := range part.Blocks.Addresses {
		blocks.Addresses = append(blocks.Addresses, addresses.String())
	}
	if len(blocks.Domains)+len(blocks.Addresses) > 0 {
		entries = append(entries, apitypes.Entry{Blocks: &blocks})
	}
	for _, r := range part.Reports {
		entries = append(entries, apitypes.Entry{Report: &apitypes.Report{
			ID: r.ID, Item: r.Item, Reason: r.Reason, CreatedAt: r.Created, Fingerprint: r.Fingerprint, Key: r.Key,
		}})
	}
	return entries
}

func addAbuseEntry(part *backup.Moderation, e apitypes.Entry) error {
	if r := e.Report; r != nil {
		part.Reports = append(part.Reports, reports.Report{
			ID: r.ID, Item: r.Item, Reason: r.Reason, Created: r.CreatedAt, Fingerprint: r.Fingerprint, Key: r.Key,
		})
	}
	if e.Blocks != nil {
		return addBlocks(&part.Blocks, *e.Blocks)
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
