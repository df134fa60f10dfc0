package infra

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"snip/shared/host/lambda/deployment"
	"snip/shared/http/route"
)

// BuildFunctions compiles every function for Lambda, to dir/<function>/bootstrap.
// The same source gives the same bytes, so a deployment leaves unchanged functions alone.
func BuildFunctions(dir, architecture string) error {
	for _, function := range deployment.Functions() {
		build := exec.Command("go", "build", "-tags=lambda.norpc", "-trimpath", "-buildvcs=false", "-ldflags=-s -w",
			"-o", bootstrapPath(dir, function), "snip/functions/"+string(function))
		build.Env = append(os.Environ(), "GOOS=linux", "GOARCH="+architecture, "CGO_ENABLED=0")
		if output, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("build the %s function: %w\n%s", function, err, output)
		}
	}
	return nil
}

func checkBootstraps(dir string) error {
	for _, function := range deployment.Functions() {
		if _, err := os.Stat(bootstrapPath(dir, function)); err != nil {
			return fmt.Errorf("bootstraps must name a directory that BuildFunctions filled: %w", err)
		}
	}
	return nil
}

func bootstrapPath(dir string, function route.Function) string {
	return filepath.Join(dir, string(function), "bootstrap")
}
