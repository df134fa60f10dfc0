package blob

import (
	"crypto/rand"
	"strings"
)

// Prefixes of blob names. They differ so that only uploads raise events.
const (
	PutPrefix    = "pastes/"
	UploadPrefix = "uploads/"
)

// NewName returns an unguessable name that says nothing about the paste it is for.
// After the prefix it has only lower-case letters and digits.
func NewName(prefix string) string {
	return prefix + strings.ToLower(rand.Text())
}
