//go:build corpus

package blackbox

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
)

func init() { topics = slices.Insert(topics, 0, topic{"URLStandard", urlStandard}) }

// urlStandard sends every absolute http(s) case of the URL Standard's test set, which is in $SNIP_CORPUS.
func urlStandard(s *suite) {
	data, err := os.ReadFile(filepath.Join(os.Getenv("SNIP_CORPUS"), "urltestdata.json"))
	require.NoError(s, err)
	lenient := jsontext.AllowInvalidUTF8(true) // some cases hold lone surrogates, which browsers replace too
	var entries []jsontext.Value
	require.NoError(s, json.Unmarshal(data, &entries, lenient))

	// With a base of the same scheme, an input is relative unless two slashes follow its own.
	hasScheme, hasAuthority := regexp.MustCompile(`(?i)^[\x00- ]*https?:`), regexp.MustCompile(`(?i)^[\x00- ]*https?:[/\\]{2}`)
	var redirected, rejected int
	for _, entry := range entries {
		if entry.Kind() == '"' {
			continue // a comment
		}
		var example struct {
			Input, Base, Href, Username, Password string
			Failure                               bool
		}
		require.NoError(s, json.Unmarshal(entry, &example, lenient, json.MatchCaseInsensitiveNames(true)))
		if !hasScheme.MatchString(example.Input) || example.Base != "" && !hasAuthority.MatchString(example.Input) {
			continue
		}
		made := s.create(item.Link, fields{"url": example.Input}).send()
		if example.Failure || example.Username+example.Password != "" {
			rejected++
			assert.Equal(s, 400, made.StatusCode, "%q: %s", example.Input, made)
		} else if assert.Equal(s, 201, made.StatusCode, "%q: %s", example.Input, made) {
			redirected++
			assert.Equal(s, example.Href, s.destination(shortPath(made.item())), "%q", example.Input)
		}
	}
	require.NotZero(s, redirected)
	s.Logf("%d cases redirected and %d were rejected", redirected, rejected)
}
