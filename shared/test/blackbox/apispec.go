package blackbox

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/require"

	"snip/shared/http/openapi"
	"snip/shared/http/route"
)

// apiSpec finds the route that serves a request, and checks its response against the OpenAPI document.
type apiSpec struct {
	mux        *http.ServeMux
	routes     map[string]route.Route    // by pattern
	operations map[string]*routers.Route // by route name
}

func loadAPISpec(t *testing.T) *apiSpec {
	spec, err := openapi3.NewLoader().LoadFromData(openapi.Document)
	require.NoError(t, err)
	d := &apiSpec{http.NewServeMux(), map[string]route.Route{}, map[string]*routers.Route{}}
	for _, r := range route.All() {
		d.mux.Handle(r.Pattern(), http.NotFoundHandler())
		d.routes[r.Pattern()] = r
	}
	for _, entry := range spec.Paths.Map() {
		for _, operation := range entry.Operations() {
			d.operations[operation.OperationID] = &routers.Route{Spec: spec, PathItem: entry, Operation: operation}
		}
	}
	return d
}

// routeOf returns the zero route for a request that none takes.
func (d *apiSpec) routeOf(r *http.Request) route.Route {
	_, pattern := d.mux.Handler(r)
	return d.routes[pattern]
}

// validate passes pages and other services' protocols, which the document leaves out.
func (d *apiSpec) validate(served route.Route, a *response) error {
	operation, described := d.operations[served.Name]
	if !described {
		return nil
	}
	return openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: a.Request, Route: operation},
		Status:                 a.StatusCode,
		Header:                 a.Header,
		Body:                   io.NopCloser(strings.NewReader(a.text)),
		Options:                &openapi3filter.Options{IncludeResponseStatus: true},
	})
}
