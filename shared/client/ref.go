package client

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

// Ref names an item.
type Ref struct {
	Origin   string // empty where only an id was given
	ID       string
	Fragment string // where an encrypted paste's key is
}

// ParseRef reads an id or a short URL, either with an optional fragment.
func ParseRef(text string) (Ref, error) {
	var ref Ref
	ref.ID, ref.Fragment, _ = strings.Cut(strings.TrimSpace(text), "#")
	// Prose puts its own marks after a link. No key has any but - and _.
	ref.Fragment = strings.TrimRightFunc(ref.Fragment, func(r rune) bool { return r != '-' && r != '_' && (unicode.IsPunct(r) || r == '>') })
	if address := ref.ID; strings.Contains(address, "://") {
		u, err := url.Parse(address)
		if err != nil || !isWeb(u) {
			return Ref{}, fmt.Errorf("%q is not a short URL", address)
		}
		ref.Origin = originOf(u)
		ref.ID = strings.TrimSuffix(strings.TrimPrefix(u.Path, "/"), "+")
		if page, ok := strings.CutPrefix(ref.ID, "p/"); ok {
			ref.ID = strings.TrimSuffix(page, "/raw")
		}
	}
	if strings.Trim(ref.ID, "./") == "" {
		return Ref{}, errors.New("that names no item: give an id or a short URL")
	}
	return ref, nil
}
