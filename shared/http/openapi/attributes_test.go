package openapi_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
	"snip/shared/http/openapi"
)

var update = flag.Bool("update", false, "write the properties of item.Attributes into openapi.json")

var requestSchemas = map[string]item.Use{
	"NewLink": item.NewLink, "NewPaste": item.NewPaste, "NewUpload": item.NewUpload, "LinkEdit": item.EditLink, "PasteEdit": item.EditPaste,
}

// The rest of the document is written by hand.
func TestAttributesAreUpToDate(t *testing.T) {
	doc := string(openapi.Document)
	for schema, use := range requestSchemas {
		doc = writeAttributes(t, doc, schema, reflect.TypeFor[item.Options](), true, use)
	}
	doc = writeAttributes(t, doc, "Row", reflect.TypeFor[item.Row](), true, item.NewLink)
	doc = writeAttributes(t, doc, "Item", reflect.TypeFor[apitypes.Item](), false, item.NewLink, item.NewPaste)
	doc = writeAttributes(t, doc, "SavedItem", reflect.TypeFor[apitypes.SavedItem](), false, item.NewLink, item.NewPaste)
	if *update {
		require.NoError(t, os.WriteFile("openapi.json", []byte(doc), 0o644))
		return
	}
	require.Equal(t, doc, string(openapi.Document), "run: go generate ./shared/http/openapi")
}

// writeAttributes puts the attributes last among a schema's properties, and drops properties that goType no longer has.
// It edits lines, so that the document keeps its layout.
func writeAttributes(t *testing.T, doc, schema string, goType reflect.Type, nullable bool, uses ...item.Use) string {
	const indent = "          "
	at := regexp.MustCompile(`(?s)\n      "` + schema + `": \{\n.*?"properties": \{\n(.*?)\n        \}`).FindStringSubmatchIndex(doc)
	require.NotNil(t, at, schema)

	attributes := item.AttributeOptions(item.NewLink, item.NewPaste)
	var properties []string
	for property := range strings.SplitSeq(strings.TrimPrefix(doc[at[2]:at[3]], indent+`"`), ",\n"+indent+`"`) {
		name, _, _ := strings.Cut(property, `"`)
		if slices.Contains(jsonNames(goType, ""), name) && !slices.Contains(attributes, item.LookupOption(name)) {
			properties = append(properties, `"`+property)
		}
	}
	for _, opt := range item.AttributeOptions(uses...) {
		properties = append(properties, attributeProperty(opt, nullable))
	}
	return doc[:at[2]] + indent + strings.Join(properties, ",\n"+indent) + doc[at[3]:]
}

func attributeProperty(opt *item.Option, nullable bool) string {
	stored, _ := reflect.TypeFor[item.Attributes]().FieldByName(opt.Field.Name)
	schema := map[reflect.Kind]string{
		reflect.Bool: `"type": "boolean"`, reflect.String: `"type": "string"`, reflect.Slice: `"type": "array", "items": {"type": "string"}`,
	}[stored.Type.Kind()]
	description := cmp.Or(opt.Field.Tag.Get("doc"), opt.Field.Tag.Get("help"))
	if nullable {
		schema += `, "nullable": true`
	}
	if stored.Tag.Get("show") != "all" {
		description += " Shown only to those who can edit the item."
	}
	return fmt.Sprintf(`%q: {%s, "description": %q}`, opt.Name, schema, description)
}
