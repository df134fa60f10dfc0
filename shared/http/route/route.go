// Package route is the table of everything that snip answers. The CDK makes gateway routes
// from it, both hosts make their mux from it, and a test holds the OpenAPI document to it.
package route

import (
	"slices"
	"strings"
)

// Function names the Lambda function that serves a route on AWS.
type Function string

// The functions behind the gateway.
const (
	Create  Function = "create"
	Resolve Function = "resolve"
	View    Function = "view"
	Delete  Function = "delete"
	Upload  Function = "upload"
	Manage  Function = "manage"
)

// Route is one method and path. A GET route answers HEAD too.
type Route struct {
	Name     string // the operationId in the OpenAPI document
	Method   string
	Path     string // in the syntax of http.ServeMux
	Function Function
}

// Pattern returns the route as http.ServeMux takes it.
func (r Route) Pattern() string { return r.Method + " " + r.Path }

// All returns every route.
func All() []Route { return slices.Concat(API(), pages, compatible) }

// API returns the routes that the OpenAPI document describes: all but pages and other services' protocols.
func API() []Route { return slices.Concat(core, transfer) }

// Of returns the routes that one function serves.
func Of(f Function) []Route {
	return slices.DeleteFunc(All(), func(r Route) bool { return r.Function != f })
}

// CrossOrigin reports whether scripts of other sites may read the route's answers.
// Those of pages may not, and a short link's redirect has nothing to read.
func (r Route) CrossOrigin() bool { return r.Name != "visit" && !slices.Contains(pages, r) }

// Reserved reports whether a first path segment belongs to the service, in any letter case.
func Reserved(segment string) bool { return reserved[strings.ToLower(segment)] }

var reserved = func() map[string]bool {
	segments := map[string]bool{"ping": true, "sping": true} // API Gateway answers these itself
	for _, r := range All() {
		if first, _, _ := strings.Cut(r.Path[1:], "/"); !strings.HasPrefix(first, "{") {
			segments[first] = true
		}
	}
	return segments
}()
