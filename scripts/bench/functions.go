package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-lambda-go/events"
	"github.com/go-json-experiment/json"

	"snip/scripts/rig"
	"snip/scripts/rig/compile"
	"snip/shared/host/lambda/deployment"
	"snip/shared/http/route"
)

const coldStarts, warmCalls = 31, 1000

// functions measures the compiled functions on the rig: the time that they take, and the calls that they make.
func (b *bench) functions(ctx context.Context) {
	stack := must(rig.Start(rig.Options{Instances: 1}))
	defer stack.Stop()
	s := &process{url: stack.URL}
	keyed := func(r request) request { return r.with("Authorization", "Bearer "+stack.AdminKey) }
	text := excerpts(goSource(ctx), 2, tenKB)[1]
	ids := s.sendAll(ctx, []request{keyed(newLinks(1, noOptions)[0]), keyed(newPastes([]string{text}, "main.go")[0])})
	timeFunctions(ctx, stack, ids[0], ids[1])

	fmt.Print("\n| Operation | Calls to the table and the bucket |\n|---|---|\n")
	anonymous := request{method: http.MethodPost, path: "/api/v1/urls", body: `{"url": "example.com"}`}
	for _, op := range []struct {
		name string
		request
	}{
		{"Redirect, first in 2 s", visit(ids[0])},
		{"Redirect, again", visit(ids[0])},
		{"Raw read, 10 KB", readRaw(ids[1])},
		{"Create a link, an address's first", anonymous},
		{"Create a link, its next", anonymous},
		{"Create a link with a key", keyed(anonymous)},
		{"Create a paste with a key, 10 KB", keyed(newPastes([]string{text}, "")[0])},
		{"Edit a link", keyed(asAdmin(http.MethodPatch, "/api/v1/urls/"+ids[0], object{"title": "new"}))},
		{"List items", keyed(get("/api/v1/items"))},
		{"Delete a link", keyed(asAdmin(http.MethodDelete, "/api/v1/urls/"+ids[0], ""))},
	} {
		before := len(stack.Calls())
		s.do(ctx, op.request)
		var calls []string
		for _, call := range stack.Calls()[before:] {
			calls = append(calls, call.Operation)
		}
		fmt.Printf("| %s | %s |\n", op.name, cmp.Or(strings.Join(calls, ", "), "none"))
	}
}

func timeFunctions(ctx context.Context, stack *rig.Rig, link, paste string) {
	baseline := must(compile.Program("snip/scripts/bench/baseline"))
	aws := newCachingProxy(must(url.Parse(stack.AWSURL)))
	defer aws.Close()

	for _, f := range []struct {
		name     string
		function route.Function
		target   float64
		request
	}{
		{"`resolve`", route.Resolve, 1 / 1.2, visit(link)},
		{"`view`, raw", route.View, 1 / 2.0, readRaw(paste)},
		{"`view`, page", route.View, 0, browse("/p/" + paste)},
		{"`manage`, get", route.Manage, 0, get("/api/v1/urls/" + link)},
	} {
		bootstrap, environment := stack.Command(f.function)
		environment = append(slices.Clone(environment), "AWS_ENDPOINT_URL="+aws.URL)
		event := gatewayEvent(f.request, environment)
		var cold [2][]float64
		var last [2]invocations
		for start := range coldStarts {
			for i, program := range []string{bootstrap, baseline} {
				calls := 1
				if start == coldStarts-1 {
					calls += warmCalls
				}
				last[i] = invoke(ctx, program, environment, event, calls)
				cold[i] = append(cold[i], rateOf(1, last[i].cold))
			}
		}
		row{name: f.name + ": starts, to the first response", rate: median(cold[0]), unit: "/s", reference: median(cold[1]), against: "SDK alone", target: f.target}.print()
		rate, p99 := summarize(last[0].warm)
		reference, _ := summarize(last[1].warm)
		row{name: f.name + ": later responses", rate: rate, unit: "/s", reference: reference, against: "SDK alone", p99: p99, peak: last[0].peak}.print()
	}
}

// gatewayEvent returns a GET as it reaches a function from behind CloudFront.
func gatewayEvent(r request, environment []string) []byte {
	header := r.header()
	header.Set(deployment.HeaderRawPath, r.path)
	header.Set(deployment.HeaderViewerAddress, "192.0.2.1:443")
	for _, variable := range environment {
		if secret, found := strings.CutPrefix(variable, deployment.EnvOriginSecret+"="); found {
			header.Set(deployment.HeaderOriginSecret, secret)
		}
	}
	return must(json.Marshal(events.APIGatewayProxyRequest{HTTPMethod: r.method, Path: r.path, MultiValueHeaders: header}))
}
