package infra

import (
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigateway"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigatewayv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"snip/shared/http/route"
)

// Gateway is the HTTP API of one region.
type Gateway struct {
	API  awsapigatewayv2.HttpApi
	Host *string
}

// NewGateway makes an HTTP API with no routes yet.
func NewGateway(scope constructs.Construct, id string) *Gateway {
	api := awsapigatewayv2.NewHttpApi(scope, &id, &awsapigatewayv2.HttpApiProps{ApiName: scope.Node().Path()})
	return &Gateway{API: api, Host: new(fmt.Sprintf("%s.execute-api.%s.amazonaws.com", *api.ApiId(), regionOf(scope)))}
}

// Serve adds the route table.
func (g *Gateway) Serve(functions Functions) {
	targets := map[route.Function]*string{}
	for _, name := range routedFunctions() {
		// One permission for the whole API: one for each route would outgrow the function's policy.
		awslambda.NewCfnPermission(g.API, new("Invoke-"+string(name)), &awslambda.CfnPermissionProps{
			Action:       new("lambda:InvokeFunction"),
			FunctionName: functions[name].FunctionArn(),
			Principal:    new("apigateway.amazonaws.com"),
			SourceArn:    new(fmt.Sprintf("arn:aws:execute-api:%s:%s:%s/*", regionOf(g.API), accountOf(g.API), *g.API.ApiId())),
		})
		integration := awsapigatewayv2.NewCfnIntegration(g.API, new("To-"+string(name)), &awsapigatewayv2.CfnIntegrationProps{
			ApiId:                g.API.ApiId(),
			IntegrationType:      new("AWS_PROXY"),
			IntegrationUri:       functions[name].FunctionArn(),
			PayloadFormatVersion: new("1.0"), // the shape of a REST API's events too
		})
		targets[name] = new("integrations/" + *integration.Ref())
	}
	add := func(key string, name route.Function) {
		awsapigatewayv2.NewCfnRoute(g.API, &key, &awsapigatewayv2.CfnRouteProps{ApiId: g.API.ApiId(), RouteKey: &key, Target: targets[name]})
	}
	add("$default", defaultFunction)
	for _, r := range gatewayRoutes(route.All()) {
		add(r.key(), r.function)
	}
}

// NewRESTGateway makes a REST API, the only kind that LocalStack has, and returns its URL there.
func NewRESTGateway(scope constructs.Construct, id string, functions Functions) *string {
	const stage = "live"
	api := awsapigateway.NewRestApi(scope, &id, &awsapigateway.RestApiProps{
		BinaryMediaTypes: jsii.Strings("*/*"),
		CloudWatchRole:   new(false),
		DeployOptions:    &awsapigateway.StageOptions{StageName: new(stage)},
	})
	api.Node().TryRemoveChild(new("Endpoint")) // an output with the address that it would have on AWS
	integration := func(name route.Function) awsapigateway.Integration {
		return awsapigateway.NewLambdaIntegration(functions[name], &awsapigateway.LambdaIntegrationOptions{ScopePermissionToMethod: new(false)})
	}
	resources := map[string]awsapigateway.IResource{}
	for _, r := range gatewayRoutes(route.All()) {
		if resources[r.path] == nil {
			resources[r.path] = api.Root().ResourceForPath(&r.path)
			resources[r.path].AddMethod(new("ANY"), integration(defaultFunction), nil)
		}
		resources[r.path].AddMethod(&r.method, integration(r.function), nil)
	}
	return new("http://localhost:4566/_aws/execute-api/" + *api.RestApiId() + "/" + stage)
}
