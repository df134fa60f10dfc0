//go:build cfnlint

package infra

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Among much else, cfn-lint finds dependency cycles and resource types that a region lacks.
func TestCfnLintFindsNothing(t *testing.T) {
	require.NotEmpty(t, os.Getenv("SNIP_TOOLS"), "run this with `make lint-templates`")
	lint := func(source []byte, region string) {
		// The conda package's own launcher does not start. W3005 is the CDK's habit of stating dependencies twice.
		command := exec.CommandContext(t.Context(), filepath.Join(os.Getenv("SNIP_TOOLS"), "cfn-lint", "bin", "python"),
			"-c", "from cfnlint.runner import main; main()", "--regions", region, "--ignore-checks", "W3005")
		command.Stdin = bytes.NewReader(source)
		output, err := command.CombinedOutput()
		assert.NoError(t, err, "%s: %s", region, output)
	}
	for _, stack := range everyStack() {
		lint(stack.Source, stack.Region)
		for _, set := range stack.all("CloudFormation::StackSet") {
			lint([]byte(set.text("TemplateBody")), usEast1)
		}
	}
}
