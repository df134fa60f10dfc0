package naming

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxUserLength = 64

// UserName returns the one spelling of a user's name, so that naming Ops admits ops.
func UserName(typed string) (string, error) {
	name := Fold(strings.TrimSpace(typed))
	odd := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("._-@+", r)
	}
	if name == "" || utf8.RuneCountInString(name) > maxUserLength || strings.ContainsFunc(name, odd) {
		return "", fmt.Errorf("%.80q is not a user name, which is 1 to %d letters, digits and . _ - @ +", typed, maxUserLength)
	}
	return name, nil
}
