package rig

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-json-experiment/json"

	"snip/scripts/rig/compile"
	"snip/scripts/rig/emulator"
)

var buildApp = sync.OnceValues(func() (string, error) { return compile.Program("snip/infra/app") })

// synthesize returns the template of the one-region stack.
func synthesize(out string, settings map[string]string) (*template, error) {
	built, functionsErr := compile.Functions()
	app, appErr := buildApp()
	context, contextErr := projectContext()
	if err := cmp.Or(functionsErr, appErr, contextErr); err != nil {
		return nil, err
	}
	// So that the template says where each function's file is.
	context["snip:bootstraps"], context["aws:cdk:disable-asset-staging"], context["aws:cdk:enable-asset-metadata"] = built, true, true
	for name, value := range settings {
		context["snip:"+name] = value
	}
	encoded, err := json.Marshal(context)
	if err != nil {
		return nil, err
	}
	err = compile.Run([]string{
		"CDK_OUTDIR=" + out, "CDK_CONTEXT_JSON=" + string(encoded), "CDK_DEFAULT_REGION=" + emulator.Region,
		"JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION=20",
	}, app)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(out, "snip.template.json"))
	if err != nil {
		return nil, err
	}
	return parseTemplate(text)
}

// projectContext returns what the CDK's command would pass on from cdk.json.
func projectContext() (map[string]any, error) {
	root, err := compile.Root()
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(root, "cdk.json"))
	if err != nil {
		return nil, err
	}
	var project struct {
		Context map[string]any `json:"context"`
	}
	err = json.Unmarshal(text, &project)
	return project.Context, err
}
