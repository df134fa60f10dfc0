package settings

import (
	"fmt"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"
)

// Size is a number of bytes, which an operator writes as 10MiB or 5GB.
type Size int64

// UnmarshalText reads a size with or without a unit.
func (s *Size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n > math.MaxInt64 {
		return fmt.Errorf("%q is not a size such as 10MiB", text)
	}
	*s = Size(n)
	return nil
}

// MarshalText writes the exact number, since String rounds.
func (s Size) MarshalText() ([]byte, error) { return strconv.AppendInt(nil, int64(s), 10), nil }

func (s Size) String() string { return humanize.IBytes(uint64(max(s, 0))) }
