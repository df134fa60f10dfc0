// Package compile builds programs for this machine into the checkout's bin/rig, where later runs find them up to date.
package compile

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"snip/shared/host/lambda/deployment"
)

// Root returns the directory of the checkout.
var Root = sync.OnceValues(func() (string, error) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "snip").Output()
	return strings.TrimSpace(string(dir)), err
})

// Functions builds every function, and returns the directory that has <function>/bootstrap.
var Functions = sync.OnceValues(func() (dir string, err error) {
	for _, name := range deployment.Functions() {
		bootstrap, err := Program("snip/functions/" + string(name))
		if err != nil {
			return "", err
		}
		dir = filepath.Dir(filepath.Dir(bootstrap))
	}
	return dir, nil
})

// Program builds a main package as the CDK app builds a function, and returns its file.
func Program(main string) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	file := filepath.Join(root, "bin", "rig", path.Base(main), "bootstrap")
	var env []string
	if !strings.HasPrefix(main, "snip/infra/") { // the CDK takes minutes to compile a second way
		env = []string{"CGO_ENABLED=0"}
	}
	return file, Run(env, "go", "build", "-tags=lambda.norpc", "-buildvcs=false", "-ldflags=-s -w", "-o", file, main)
}

// Run runs a program with more variables in its environment. Its error has the program's output.
func Run(env []string, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}
