package client_test

import (
	"os"
	"path"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/client"
)

func TestEveryTypeInTheAPIHasAnAlias(t *testing.T) {
	aliases, err := os.ReadFile("types.go")
	require.NoError(t, err)
	used := map[reflect.Type]bool{}
	for _, root := range []any{&client.Client{}, &client.Download{}, &client.Error{}, client.Opening{}, client.Request{}} {
		collectTypes(reflect.TypeOf(root), used)
		for method := range reflect.TypeOf(root).Methods() {
			collectTypes(method.Type, used)
		}
	}
	require.Contains(t, used, reflect.TypeFor[client.SavedRevision]())
	for goType := range used {
		if pkg := goType.PkgPath(); strings.HasPrefix(pkg, "snip/") && pkg != "snip/shared/client" {
			name, _, _ := strings.Cut(goType.Name(), "[")
			assert.Regexp(t, `= `+path.Base(pkg)+`\.`+name+`\b`, string(aliases))
		}
	}
}

// collectTypes adds a type, and those of its elements, parameters, results and of the fields that reach a client.
func collectTypes(goType reflect.Type, found map[reflect.Type]bool) {
	if found[goType] {
		return
	}
	found[goType] = true
	switch goType.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		collectTypes(goType.Elem(), found)
	case reflect.Func:
		for in := range goType.Ins() {
			collectTypes(in, found)
		}
		for out := range goType.Outs() {
			collectTypes(out, found)
		}
	case reflect.Struct:
		for field := range goType.Fields() {
			if field.IsExported() && field.Tag.Get("json") != "-" {
				collectTypes(field.Type, found)
			}
		}
	}
}
