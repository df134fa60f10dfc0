package infra_test

import (
	"log"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"snip/infra"
)

func ExampleNewService() {
	props := infra.DefaultProps("eu-west-1")
	props.Premium = infra.Tier{Rate: 1000, Burst: 1000, Largest: infra.Size(100 << 30)}
	props.Bootstraps = "build/functions"
	if err := infra.BuildFunctions(props.Bootstraps, props.Architecture); err != nil {
		log.Fatal(err)
	}

	app := awscdk.NewApp(nil)
	stack := awscdk.NewStack(app, new("Tools"), &awscdk.StackProps{Env: &awscdk.Environment{Account: new("123456789012"), Region: new("eu-west-1")}})
	service, err := infra.NewService(stack, "Snip", props)
	if err != nil {
		log.Fatal(err)
	}
	awscdk.NewCfnOutput(stack, new("Resolver"), &awscdk.CfnOutputProps{Value: service.Functions[infra.ResolveFunction].FunctionArn()})
	app.Synth(nil)
}

func ExampleNewFunction() {
	props := infra.DefaultProps("eu-west-1")
	props.Bootstraps = "build/functions"
	config := infra.FunctionConfig{Settings: props.Settings, Table: "snip", Regions: []infra.Region{{Digit: 1, Name: "eu-west-1", Bucket: "snip-blobs"}}}
	config.Settings.BaseURL = "https://snip.example.com"

	stack := awscdk.NewStack(awscdk.NewApp(nil), new("Sweep"), &awscdk.StackProps{Env: &awscdk.Environment{Region: new("eu-west-1")}})
	if _, err := infra.NewFunction(stack, infra.SweepFunction, props, config); err != nil {
		log.Fatal(err)
	}
}
