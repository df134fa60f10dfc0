// Package paging checks the cursors, limits and ids that callers send for lists.
package paging

import (
	"cmp"
	"strings"

	"snip/shared/domain/fault"
	"snip/shared/domain/naming"
)

// Sizes of a page of any list.
const (
	DefaultSize = 50
	MaxSize     = 200
)

// ErrBadCursor rejects a cursor that no page gave out.
var ErrBadCursor error = fault.InField("cursor", "it is not the value of next from an earlier page")

// Page selects part of a list. The zero value is its start.
type Page struct {
	Cursor string
	Limit  int
}

// Size checks the page, and returns how many entries it is to have.
func (p Page) Size() (limit int, err error) {
	if p.Limit < 0 || p.Limit > MaxSize {
		return 0, fault.InField("limit", "it must be between 1 and %d", MaxSize)
	}
	if !IsID(p.Cursor) {
		return 0, ErrBadCursor
	}
	return cmp.Or(p.Limit, DefaultSize), nil
}

// IsID reports whether text could be the id of a key or a report, or a cursor.
func IsID(text string) bool {
	return len(text) <= 64 && strings.Trim(text, "0-"+naming.Base58) == ""
}

// CheckID keeps what could never be an id out of the store's keys, which are limited in length.
func CheckID(id string) error {
	if !IsID(id) {
		return fault.New(fault.NotFound, "nothing has that id")
	}
	return nil
}
