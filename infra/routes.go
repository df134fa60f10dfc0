package infra

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"snip/shared/http/route"
)

// defaultFunction serves what no route matches, so that a 404 or 405 is snip's and not the gateway's.
const defaultFunction = route.View

const greedy = "{proxy+}"

// gatewayRoute is a method and a path in API Gateway's syntax. It only picks
// a function, whose own mux then matches the path as the viewer sent it.
type gatewayRoute struct {
	method, path string
	function     route.Function
}

func (r gatewayRoute) key() string { return r.method + " " + r.path }

// gatewayRoutes translates the route table. A gateway differs from http.ServeMux in
// that GET does not cover HEAD and a greedy variable does not match the empty string.
func gatewayRoutes(table []route.Route) []gatewayRoute {
	stated, implied := map[string]gatewayRoute{}, map[string]gatewayRoute{}
	for _, r := range table {
		methods := []string{r.Method}
		if r.Method == http.MethodGet {
			methods = append(methods, http.MethodHead)
		}
		path := gatewayPath(r.Path)
		for _, method := range methods {
			exact := gatewayRoute{method, path, r.Function}
			stated[exact.key()] = exact
			if parent, ok := strings.CutSuffix(path, "/"+greedy); ok {
				empty := gatewayRoute{method, "/" + strings.TrimPrefix(parent, "/"), r.Function}
				implied[empty.key()] = empty
			}
		}
	}
	maps.Copy(implied, stated)
	return slices.SortedFunc(maps.Values(implied), func(a, b gatewayRoute) int { return strings.Compare(a.key(), b.key()) })
}

// gatewayPath names variables by their depth, since a REST API rejects two names at one level.
// It drops a last slash, as the viewer-request function does, since no gateway route can end in one.
func gatewayPath(pattern string) string {
	if strings.HasSuffix(pattern, "/") {
		pattern += "{rest...}" // which is what the mux takes it to mean
	}
	segments := strings.Split(strings.TrimSuffix(pattern, "/{$}"), "/")[1:]
	for i, segment := range segments {
		switch {
		case strings.HasSuffix(segment, "...}"):
			segments[i] = greedy
		case strings.HasPrefix(segment, "{"):
			segments[i] = fmt.Sprintf("{v%d}", i+1)
		}
	}
	return "/" + strings.Join(segments, "/")
}

// servicePaths returns CloudFront path patterns that cover every GET but those of short links.
func servicePaths(table []route.Route) []string {
	patterns := map[string]bool{}
	for _, r := range gatewayRoutes(table) {
		first, _, deeper := strings.Cut(r.path[1:], "/")
		switch {
		case r.method != http.MethodGet || strings.HasPrefix(first, "{"):
		case deeper:
			patterns["/"+first+"/*"] = true
		default:
			patterns["/"+first] = true
		}
	}
	return slices.Sorted(maps.Keys(patterns))
}

// routedFunctions returns the functions that routes lead to.
func routedFunctions() []route.Function {
	names := map[route.Function]bool{}
	for _, r := range route.All() {
		names[r.Function] = true
	}
	return slices.Sorted(maps.Keys(names))
}
