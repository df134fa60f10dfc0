// Package openapi holds the description of snip's API that is served at /-/openapi.json.
package openapi

import _ "embed" // for the document

//go:generate go test -run TestAttributesAreUpToDate -update

// Document is the API in OpenAPI 3.0. Each operationId is the name of a route.
//
//go:embed openapi.json
var Document []byte
