package deploy_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheExamplesKeepTheKeyApartFromTheData(t *testing.T) {
	for _, example := range []string{"snip.service", "Dockerfile"} {
		text, err := os.ReadFile(example)
		require.NoError(t, err)
		data := regexp.MustCompile(`(?:--data |SNIP_DATA=)(\S+)`).FindStringSubmatch(string(text))
		key := regexp.MustCompile(`SNIP_KEY_FILE=(\S+)`).FindStringSubmatch(string(text))
		require.NotNil(t, data, example)
		require.NotNil(t, key, example)
		assert.False(t, strings.HasPrefix(key[1], data[1]), example)
	}
}
