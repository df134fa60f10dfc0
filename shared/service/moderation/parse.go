package moderation

import (
	"iter"
	"net/netip"
	"slices"
	"strings"

	"snip/shared/domain/target"
	"snip/shared/service/blocklist"
)

func parseBlock(typed string) (blocklist.Blocks, error) {
	if addresses, err := blocklist.ParseRange(typed); err == nil {
		return blocklist.Blocks{Addresses: []netip.Prefix{addresses}}, nil
	}
	domain, err := target.Domain(typed)
	if err != nil {
		return blocklist.Blocks{}, err
	}
	return blocklist.Blocks{Domains: []string{domain}}, nil
}

func isTopLevel(entry blocklist.Blocks) bool {
	return len(entry.Domains) == 1 && !strings.ContainsAny(entry.Domains[0], ".:")
}

// listEntries reads lists as they are published or typed: entries between spaces,
// commas or line ends, with comments after #, ; or !, or the lines of a hosts file.
func listEntries(list string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(strings.TrimPrefix(list, "\uFEFF")) {
			words := strings.Fields(line)
			if comment := slices.IndexFunc(words, func(w string) bool { return strings.ContainsAny(w[:1], "#;!") }); comment >= 0 {
				words = words[:comment]
			}
			if isHostsLine(words) { // without the address, or the machine's own names
				words = slices.DeleteFunc(words[1:], func(name string) bool { return !strings.Contains(name, ".") })
			}
			for _, word := range words {
				entries := []string{strings.TrimSuffix(word, ",")}
				if !strings.Contains(word, "://") { // a URL's path may have commas
					entries = strings.FieldsFunc(word, func(r rune) bool { return r == ',' })
				}
				for _, entry := range entries {
					if !yield(entry) {
						return
					}
				}
			}
		}
	}
}

// isHostsLine reports whether the words send names nowhere, as "0.0.0.0 evil.example" does.
func isHostsLine(words []string) bool {
	if len(words) < 2 {
		return false
	}
	nowhere, err := netip.ParseAddr(words[0])
	_, notAddress := blocklist.ParseRange(words[1])
	return err == nil && !nowhere.IsGlobalUnicast() && notAddress != nil
}
