package infra

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsssm"
	"github.com/aws/aws-cdk-go/awscdk/v2/customresources"
	"github.com/aws/aws-cdk-go/awscdk/v2/regioninfo"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/go-json-experiment/json"
)

// usEast1 is the only region that can hold CloudFront's web ACL, certificate and log delivery.
const usEast1 = "us-east-1"

// values are strings, which may be tokens, by name.
type values map[string]*string

func (v values) names() []string { return slices.Sorted(maps.Keys(v)) }

// usEast1Resources are resources that must be in that region.
type usEast1Resources struct {
	// declare may be given a scope in another app, so tokens must reach it through inputs.
	declare func(scope constructs.Construct, inputs values) (outputs values)
	inputs  values
	after   constructs.IDependable

	// What it takes to create, change and delete them: actions on any resource, and narrower statements.
	actions    []string
	statements []awsiam.PolicyStatement
}

// inUSEast1 makes the resources and returns their outputs.
//
// From another region it does so with a stack set that targets its own account. Stacks of their own
// would be plainer, but then `cdk deploy` would need --all and a second region bootstrapped.
func inUSEast1(scope constructs.Construct, id string, props Props, resources usEast1Resources) (values, error) {
	scope = constructs.NewConstruct(scope, &id)
	if resources.after != nil {
		scope.Node().AddDependency(resources.after)
	}
	if regionOf(scope) == usEast1 {
		return resources.declare(scope, resources.inputs), nil
	}

	// A stack set has no outputs, so they come back through parameters under this path.
	path := fmt.Sprintf("/%s/%s/%s/", props.Name, regionOf(scope), id)
	parameters := new(fmt.Sprintf("arn:aws:ssm:%s:%s:parameter%s*", usEast1, accountOf(scope), path))
	template, outputs, err := renderTemplate(resources, path)
	if err != nil {
		return nil, fmt.Errorf("write the template of %s: %w", id, err)
	}
	administrator, executor := newStackSetRoles(scope)
	allow(executor, resources.actions, new("*"))
	for _, statement := range resources.statements {
		executor.AddToPolicy(statement)
	}
	var inputs []any
	for _, name := range resources.inputs.names() {
		inputs = append(inputs, &awscdk.CfnStackSet_ParameterProperty{ParameterKey: &name, ParameterValue: resources.inputs[name]})
	}
	set := awscdk.NewCfnStackSet(scope, new("StackSet"), &awscdk.CfnStackSetProps{
		StackSetName:          new(props.Name + "-" + id),
		PermissionModel:       new("SELF_MANAGED"),
		AdministrationRoleArn: administrator.RoleArn(),
		ExecutionRoleName:     executor.RoleName(),
		TemplateBody:          &template,
		StackInstancesGroup: []any{&awscdk.CfnStackSet_StackInstancesProperty{
			DeploymentTargets: &awscdk.CfnStackSet_DeploymentTargetsProperty{Accounts: jsii.Strings(accountOf(scope))},
			Regions:           jsii.Strings(usEast1),
		}},
	})
	if inputs != nil {
		set.SetParameters(inputs)
	}
	set.Node().AddDependency(administrator, executor) // with their policies
	if len(outputs) == 0 {
		return nil, nil
	}

	allow(executor, []string{"ssm:*Parameter*", "ssm:*Tags*"}, parameters)
	reader, logs := newLoggingRole(scope)
	allow(reader, []string{"ssm:GetParameter"}, parameters)
	for _, name := range outputs.names() {
		read := customresources.NewAwsCustomResource(scope, &name, &customresources.AwsCustomResourceProps{
			OnUpdate: &customresources.AwsSdkCall{
				Service: new("ssm"), Action: new("GetParameter"), Region: new(usEast1),
				Parameters: map[string]any{"Name": path + name},
				// Read again whenever the template changes.
				PhysicalResourceId: customresources.PhysicalResourceId_Of(new(fmt.Sprintf("%x", sha256.Sum256([]byte(template))))),
			},
			Role: reader, LogGroup: logs, InstallLatestAwsSdk: new(false),
		})
		read.Node().AddDependency(set, reader)
		outputs[name] = read.GetResponseField(new("Parameter.Value"))
	}
	return outputs, nil
}

// renderTemplate synthesizes the resources in an app of their own. The outputs are good only for their names.
func renderTemplate(resources usEast1Resources, outputPath string) (template string, outputs values, err error) {
	dir, err := os.MkdirTemp("", "snip-stack-set")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a temporary directory
	app := awscdk.NewApp(&awscdk.AppProps{Outdir: &dir, AutoSynth: new(false), AnalyticsReporting: new(false), TreeMetadata: new(false)})
	stack := awscdk.NewStack(app, new("Virginia"), &awscdk.StackProps{
		Env:         &awscdk.Environment{Region: new(usEast1)},
		Synthesizer: awscdk.NewDefaultStackSynthesizer(&awscdk.DefaultStackSynthesizerProps{GenerateBootstrapVersionRule: new(false)}),
	})
	inputs := values{}
	for _, name := range resources.inputs.names() {
		inputs[name] = awscdk.NewCfnParameter(stack, &name, nil).ValueAsString()
	}
	outputs = resources.declare(stack, inputs)
	for _, name := range outputs.names() {
		awsssm.NewCfnParameter(stack, &name, &awsssm.CfnParameterProps{Name: new(outputPath + name), Type: new("String"), Value: outputs[name]})
	}
	body, err := json.Marshal(app.Synth(nil).GetStackByName(stack.StackName()).Template(), json.Deterministic(true))
	return string(body), outputs, err
}

// newStackSetRoles makes the role that CloudFormation assumes, and the one that it then assumes to do the work.
func newStackSetRoles(scope constructs.Construct) (administrator, executor awsiam.Role) {
	principal := func(name string) awsiam.IPrincipal {
		return awsiam.ServicePrincipal_FromStaticServicePrincipleName(&name).WithConditions(forOwnAccount(scope))
	}
	service := awsiam.NewCompositePrincipal(principal("cloudformation.amazonaws.com"))
	if region := regionOf(scope); *regioninfo.RegionInfo_Get(&region).IsOptInRegion() {
		service.AddPrincipals(principal("cloudformation." + region + ".amazonaws.com"))
	}
	administrator = awsiam.NewRole(scope, new("Administrator"), &awsiam.RoleProps{AssumedBy: service})
	executor = awsiam.NewRole(scope, new("Executor"), &awsiam.RoleProps{AssumedBy: administrator})
	allow(administrator, []string{"sts:AssumeRole"}, executor.RoleArn())
	// The least that stack sets are documented to need, and the topic on which they hear of progress.
	allow(executor, []string{"cloudformation:*", "sns:Publish"}, new("*"))
	return administrator, executor
}
