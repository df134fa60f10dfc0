package item_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
)

var now = time.Date(2028, time.March, 1, 12, 0, 0, 0, time.UTC)

func TestWhenResolves(t *testing.T) {
	for when, want := range map[item.When]time.Time{
		"90s":                       now.Add(90 * time.Second),
		"10m":                       now.Add(10 * time.Minute),
		" 1.5H ":                    now.Add(90 * time.Minute),
		"7 d":                       now.AddDate(0, 0, 7),
		"2w":                        now.AddDate(0, 0, 14),
		"6mo":                       now.AddDate(0, 0, 180),
		"1000y":                     now.AddDate(0, 0, 365_000),
		"2030-01-01T09:00:00+09:00": time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC),
		"0001-01-01T00:00:00Z":      time.Unix(0, 0).UTC(),
		"Never":                     {},
	} {
		got, err := when.Resolve(now)
		assert.NoError(t, err, when)
		assert.Equal(t, want, got, when)
	}
}

func TestWhenNamesTheCause(t *testing.T) {
	for when, cause := range map[item.When]string{
		"3600": "no unit", "1M": "minutes or months", "3x": "not a unit", "": "not a span", "tomorrow": "not a span",
		"2030-01-01": "no time zone", "2030-01-01T09:00": "no time zone", "2030-01-01T09:00:00 09:00": "%2B",
		"8000y": "year 9999", "9999-12-31T23:59:59-01:00": "year 9999",
	} {
		_, err := when.Resolve(now)
		assert.ErrorContains(t, err, cause, when)
	}
}

func FuzzWhen(f *testing.F) {
	for _, seed := range []string{"7d", "-99999999999999999999y", "0.0000000001s", "2030-01-01T09:00:00+09:00", "never"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if resolved, err := item.When(text).Resolve(now); err == nil {
			again, err := item.At(resolved).Resolve(now)
			require.NoError(t, err)
			require.True(t, again.Equal(resolved), "%v became %v", resolved, again)
		}
	})
}
