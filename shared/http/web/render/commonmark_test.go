//go:build corpus

package render

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
)

func TestCommonMarkExamples(t *testing.T) {
	file, err := os.ReadFile(filepath.Join(os.Getenv("SNIP_CORPUS"), "commonmark.json"))
	require.NoError(t, err)
	var examples []struct {
		Markdown string `json:"markdown"`
		HTML     string `json:"html"`
		Example  int    `json:"example"`
	}
	require.NoError(t, json.Unmarshal(file, &examples))

	// Void elements, quotes in text and the spans of highlighted code can be spelt two ways.
	spelling := strings.NewReplacer(" />", ">", "&quot;", `"`)
	exact, withHTML := 0, 0
	for _, example := range examples {
		prose := string(slowRenderer.Render(Source{Text: example.Markdown, Language: "markdown"}).Prose)
		if hasRawHTML(example.Markdown) {
			withHTML++
			assert.Contains(t, prose, "<!-- raw HTML omitted -->", "example %d", example.Example)
			continue
		}
		exact++
		assert.Equal(t, spelling.Replace(example.HTML), spelling.Replace(spanTags.ReplaceAllString(prose, "")), "example %d", example.Example)
	}
	require.NotZero(t, exact)
	t.Logf("%d examples as specified, %d with raw HTML removed", exact, withHTML)
}

func hasRawHTML(source string) (found bool) {
	document := parser.New().Parse([]byte(source))
	_ = ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		found = found || node.Kind() == ast.KindHTMLBlock || node.Kind() == ast.KindRawHTML
		return ast.WalkContinue, nil
	})
	return found
}
