package catalog

import (
	"fmt"
	"strconv"
	"strings"

	"snip/shared/domain/item"
	"snip/shared/domain/naming"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

const (
	exactPrefix = "item#"
	aliasPrefix = "alias#"
)

// slot is a place that one item at a time can hold: a name as it is, or an alias after folding.
type slot struct {
	name  string
	alias bool
}

func exactSlot(name string) slot { return slot{name: name} }
func aliasSlot(name string) slot { return slot{name: naming.Fold(name), alias: true} }

func slotOf(it *item.Item) slot {
	if it.Alias {
		return aliasSlot(it.ID)
	}
	return exactSlot(it.ID)
}

func (s slot) key() kv.Key {
	if s.alias {
		return kv.Key{Partition: aliasPrefix + s.name}
	}
	return kv.Key{Partition: exactPrefix + s.name}
}

func slotAt(key kv.Key) (s slot, isItem bool) {
	if key.Sort != "" {
		return slot{}, false
	}
	if name, ok := strings.CutPrefix(key.Partition, aliasPrefix); ok {
		return slot{name: name, alias: true}, true
	}
	name, ok := strings.CutPrefix(key.Partition, exactPrefix)
	return exactSlot(name), ok
}

// Ref identifies one item, and not those that hold its name before or after it.
type Ref struct {
	ID    string `cbor:"1,keyasint,omitzero"`
	Alias bool   `cbor:"2,keyasint,omitzero"`
	UID   uint64 `cbor:"3,keyasint,omitzero"`
}

// RefOf returns the item's reference.
func RefOf(it *item.Item) Ref { return Ref{ID: it.ID, Alias: it.Alias, UID: it.UID} }

// Is reports whether the reference is to this item, and the item is not a tombstone.
func (r Ref) Is(it *item.Item) bool {
	return it != nil && !it.Tombstone && it.UID == r.UID
}

// Fingerprint is the same for an item on every host and through every edit, which its UID is not.
func Fingerprint(it *item.Item) string {
	return record.Digest(it.ID, string(it.Kind), it.Owner, strconv.FormatInt(it.Created.UnixMicro(), 10), string(it.TokenHash))
}

func (r Ref) slot() slot { return slotOf(&item.Item{ID: r.ID, Alias: r.Alias}) }

// Key returns the key of the item's own record.
func (r Ref) Key() kv.Key { return r.slot().key() }

// VisitsKey returns the key of the item's counts.
func (r Ref) VisitsKey() kv.Key {
	return kv.Key{Partition: r.Key().Partition, Sort: "visits#" + strconv.FormatUint(r.UID, 16)}
}

func (r Ref) revisionKey(number int) kv.Key {
	return kv.Key{Partition: r.Key().Partition, Sort: fmt.Sprintf("revision#%x#%010d", r.UID, number)}
}

// ParseEntry decodes an item's record, which may be absent.
func ParseEntry(r kv.Record) (Entry, error) {
	it, err := record.Value[*item.Item](r)
	return Entry{Item: it, Version: r.Version}, err
}

func reuseKey(owner, url string) kv.Key {
	return kv.Key{Partition: "reuse#" + record.Digest(owner, url)}
}

func uploadKey(blob string) kv.Key { return kv.Key{Partition: "upload#" + blob} }

// sortable writes numbers so that their order is that of the text.
func sortable(numbers ...uint64) string {
	const digits = "0123456789abcdef"
	text := make([]byte, 0, 32)
	for _, n := range numbers {
		for shift := 60; shift >= 0; shift -= 4 {
			text = append(text, digits[n>>shift&15])
		}
	}
	return string(text)
}
