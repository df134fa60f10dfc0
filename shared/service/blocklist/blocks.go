// Package blocklist keeps the lists of blocked domains and addresses.
package blocklist

import (
	"iter"
	"net/netip"
	"slices"
	"strings"
)

// maxDomainBytes is the length of the longest entry, and so of the longest name worth looking up.
const maxDomainBytes = 254

// Blocks is some entries of the block lists. Where they are stored, each list is sorted and has no repeats.
type Blocks struct {
	// Domains are as they stand in a normalized target. No link may go to one, or below it.
	Domains []string `cbor:"1,keyasint,omitempty"`
	// Addresses can change nothing. No link may have one as its host, if it is listed singly.
	Addresses []netip.Prefix `cbor:"2,keyasint,omitempty"`
}

// Len returns the number of entries.
func (b Blocks) Len() int { return len(b.Domains) + len(b.Addresses) }

// Strings returns the entries as they are listed. Only a range has a slash.
func (b Blocks) Strings() []string {
	entries := slices.Clone(b.Domains)
	for _, addresses := range b.Addresses {
		entries = append(entries, addresses.String())
	}
	return entries
}

// Append adds entries at the end of the lists.
func (b *Blocks) Append(more Blocks) {
	b.Domains, b.Addresses = append(b.Domains, more.Domains...), append(b.Addresses, more.Addresses...)
}

// Sorted returns a copy in order, without repeats.
func (b Blocks) Sorted() Blocks {
	return Blocks{
		Domains:   slices.Compact(slices.Sorted(slices.Values(b.Domains))),
		Addresses: slices.Compact(slices.SortedFunc(slices.Values(b.Addresses), netip.Prefix.Compare)),
	}
}

func (b Blocks) union(other Blocks) Blocks {
	return Blocks{slices.Concat(b.Domains, other.Domains), slices.Concat(b.Addresses, other.Addresses)}.Sorted()
}

// without needs other to be sorted.
func (b Blocks) without(other Blocks) Blocks {
	return Blocks{
		Domains:   slices.DeleteFunc(slices.Clone(b.Domains), other.hasDomain),
		Addresses: slices.DeleteFunc(slices.Clone(b.Addresses), other.hasRange),
	}
}

func (b Blocks) hasDomain(domain string) bool {
	_, found := slices.BinarySearch(b.Domains, domain)
	return found
}

func (b Blocks) hasRange(addresses netip.Prefix) bool {
	_, found := slices.BinarySearchFunc(b.Addresses, addresses, netip.Prefix.Compare)
	return found
}

func (b Blocks) hasAddress(address netip.Addr) bool {
	return slices.ContainsFunc(b.Addresses, func(p netip.Prefix) bool { return p.Contains(address) })
}

// hostOf relies on the target being normalized. net/url would reject some that browsers follow.
func hostOf(url string) string {
	_, rest, _ := strings.Cut(url, ":")
	host, hierarchical := strings.CutPrefix(rest, "//")
	if !hierarchical {
		return ""
	}
	if end := strings.IndexAny(host, "/?#"); end >= 0 {
		host = host[:end]
	}
	if port := strings.LastIndexByte(host, ':'); port > strings.LastIndexByte(host, ']') {
		host = host[:port]
	}
	return strings.TrimRight(host, ".")
}

// addressOf returns the IP address that a host is, if it is one.
func addressOf(host string) (netip.Addr, bool) {
	// A failed parse allocates, and nearly every host is a name.
	if host == "" || !strings.ContainsAny(host[len(host)-1:], "0123456789]") {
		return netip.Addr{}, false
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return address.Unmap(), err == nil
}

// domainsOf yields a host, and each domain that it is below.
func domainsOf(host string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for domain, more := host, true; more; _, domain, more = strings.Cut(domain, ".") {
			if len(domain) <= maxDomainBytes && !yield(domain) {
				return
			}
		}
	}
}

// ParseRange reads an address or a CIDR range.
func ParseRange(text string) (netip.Prefix, error) {
	text = strings.TrimSpace(text)
	if address, err := netip.ParseAddr(text); err == nil {
		address = address.Unmap()
		return address.Prefix(address.BitLen())
	}
	prefix, err := netip.ParsePrefix(text)
	if prefix = prefix.Masked(); prefix.Addr().Is4In6() { // callers' addresses are never in that form
		return prefix.Addr().Unmap().Prefix(prefix.Bits() - 96)
	}
	return prefix, err
}
