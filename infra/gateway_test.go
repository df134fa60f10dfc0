package infra

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"snip/shared/http/route"
)

func TestRoutesInTheGatewaysSyntax(t *testing.T) {
	var table []route.Route
	for pattern, function := range map[string]route.Function{
		"GET /{id...}": "resolve", "GET /{$}": "view", "PUT /{name...}": "create", "POST /a/{$}": "create", "POST /a": "create",
		"DELETE /a/{id}/b/{key}": "delete", "GET /assets/": "view", "GET /robots.txt": "view",
	} {
		method, path, _ := strings.Cut(pattern, " ")
		table = append(table, route.Route{Method: method, Path: path, Function: function})
	}
	got := map[string]route.Function{}
	for _, r := range gatewayRoutes(table) {
		got[r.key()] = r.function
	}
	require.Equal(t, map[string]route.Function{
		"GET /{proxy+}": "resolve", "HEAD /{proxy+}": "resolve",
		"GET /": "view", "HEAD /": "view",
		"PUT /{proxy+}": "create", "PUT /": "create",
		"POST /a":               "create",
		"DELETE /a/{v2}/b/{v4}": "delete",
		"GET /assets/{proxy+}":  "view", "HEAD /assets/{proxy+}": "view", "GET /assets": "view", "HEAD /assets": "view",
		"GET /robots.txt": "view", "HEAD /robots.txt": "view",
	}, got)
	require.Equal(t, []string{"/", "/assets", "/assets/*", "/robots.txt"}, servicePaths(table))
}

// httpRoutes returns the function of each route key in a template.
func httpRoutes(stack template) map[string]route.Function {
	routes := map[string]route.Function{}
	for _, r := range stack.all("ApiGatewayV2::Route") {
		integration := stack.target(strings.TrimPrefix(r.text("Target"), "integrations/"))
		routes[r.text("RouteKey")] = route.Function(strings.TrimPrefix(stack.target(integration.text("IntegrationUri")).text("Description"), "snip "))
	}
	return routes
}

// pick chooses as an HTTP API does: a full match, then the longest greedy one, then $default.
func pick(routes map[string]route.Function, method, path string) route.Function {
	best, bestRank := "$default", -1
	for key := range routes {
		pattern := strings.Replace(regexp.QuoteMeta(key), `\{proxy\+\}`, ".+", 1)
		pattern = regexp.MustCompile(`\\\{v\d\\\}`).ReplaceAllString(pattern, "[^/]+")
		rank := strings.Count(key, "/")
		if !strings.HasSuffix(key, greedy) {
			rank = 100 - strings.Count(key, "{")
		}
		if rank > bestRank && regexp.MustCompile("^"+pattern+"$").MatchString(method+" "+path) {
			best, bestRank = key, rank
		}
	}
	return routes[best]
}

func TestEveryRouteReachesItsFunction(t *testing.T) {
	routes := httpRoutes(oneRegion()[0])
	require.LessOrEqual(t, len(routes), 300, "the quota of an HTTP API")
	var requests []viewerRequest
	var want []route.Function
	for _, r := range route.All() {
		for _, value := range []string{"x", "a%2Fb%3fc", strings.Repeat("y", 4096)} {
			path := regexp.MustCompile(`\{.*?\}`).ReplaceAllString(strings.TrimSuffix(r.Path, "{$}"), value)
			requests, want = append(requests, viewerRequest{Method: r.Method, URI: path}), append(want, r.Function)
			if r.Method == http.MethodGet {
				requests, want = append(requests, viewerRequest{Method: "HEAD", URI: path}), append(want, r.Function)
			}
		}
	}
	for i, sent := range throughViewerFunction(t, requests...) {
		decoded, _, _ := strings.Cut(strings.NewReplacer("%2F", "/", "%3f", "?").Replace(sent.URI), "?")
		require.Equal(t, want[i], pick(routes, sent.Method, decoded), "%s %.80s", sent.Method, requests[i].URI)
	}
	require.Equal(t, route.View, pick(routes, "PATCH", "/nothing/here"))
}

func TestHTTPAPI(t *testing.T) {
	for _, stack := range forAWS() {
		require.Equal(t, "HTTP", stack.one(t, "ApiGatewayV2::Api", "").get("ProtocolType"))
		require.Equal(t, true, stack.one(t, "ApiGatewayV2::Stage", "").get("AutoDeploy"))
		for _, name := range routedFunctions() {
			require.Equal(t, "1.0", stack.one(t, "ApiGatewayV2::Integration", "SnipGatewayTo"+string(name)).get("PayloadFormatVersion"))
			require.Regexp(t, `:\$\{SnipGateway\w+\}/\*$`, stack.one(t, "Lambda::Permission", "SnipGatewayInvoke"+string(name)).get("SourceArn"))
		}
		require.Len(t, stack.all("Lambda::Permission"), len(routedFunctions())+1, "one for each function, and the sweep's")
		for key := range httpRoutes(stack) {
			require.NotRegexp(t, `[^ ]/$`, key)
		}
	}
}

func TestLocalStackGetsOnlyWhatItHas(t *testing.T) {
	stack := localStack()[0]
	require.Equal(t, localStackAccount, *stack.Artifact.Environment().Account)
	services := []string{"ApiGateway", "DynamoDB", "Events", "IAM", "Lambda", "Logs", "S3", "SQS", "SSM"}
	for id := range stack.get("Resources").(map[string]any) {
		require.Contains(t, services, strings.Split(stack.resource(id).text("Type"), "::")[1], id)
	}
	require.Nil(t, function(t, stack, route.View).get("Environment.Variables.SNIP_ORIGIN_SECRET"))
	require.Equal(t, []string{"*/*"}, stack.one(t, "ApiGateway::RestApi", "").texts("BinaryMediaTypes"))
	require.Len(t, stack.all("Lambda::Permission"), len(routedFunctions())+1)

	var parentsOfVariables []string
	for _, resource := range stack.all("ApiGateway::Resource") {
		if strings.HasPrefix(resource.text("PathPart"), "{") {
			require.NotContains(t, parentsOfVariables, resource.text("ParentId"), "a REST API takes one variable at each level")
			parentsOfVariables = append(parentsOfVariables, resource.text("ParentId"))
		}
	}
	var methods []string
	for _, method := range stack.all("ApiGateway::Method") {
		methods = append(methods, method.text("HttpMethod"))
	}
	require.Len(t, slices.DeleteFunc(methods, func(m string) bool { return m == "ANY" }), len(gatewayRoutes(route.All())))
}
