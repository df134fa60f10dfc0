// Package emulator starts the programs that emulate AWS, on loopback only.
// `make stack-tools` installs them.
package emulator

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"time"
)

const startTimeout = 3 * time.Minute

// Server is a running emulator.
type Server struct {
	URL  string
	Stop func()
	log  string
}

// Output returns all that the emulator has written so far.
func (s *Server) Output() string {
	output, err := os.ReadFile(s.log)
	if err != nil {
		return err.Error()
	}
	return string(output)
}

// launch runs an installed tool with only the given environment, and waits until it listens on the port.
func launch(dir, port string, env []string, tool string, args ...string) (*Server, error) {
	path, err := installed(tool)
	if err != nil {
		return nil, err
	}
	log, err := os.CreateTemp(dir, filepath.Base(tool)+"-*.log")
	if err != nil {
		return nil, err
	}
	// The shell ends the tool when its input closes, which happens even if this process is killed.
	cmd := exec.Command("sh", append([]string{"-c", `"$@" & read _; kill -KILL $!; wait`, "sh", path}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	cmd.Env = append([]string{"HOME=" + dir, "TMPDIR=" + dir, "AWS_EC2_METADATA_DISABLED=true"}, env...)
	var stdin io.Closer
	if stdin, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err = errors.Join(err, log.Close()); err != nil {
		return nil, err
	}

	server := &Server{URL: "http://" + loopback(port), log: log.Name(), Stop: sync.OnceFunc(func() {
		stdin.Close()
		_ = cmd.Wait() // it was killed
	})}
	return server, server.await(func() error {
		conn, err := net.Dial("tcp", loopback(port))
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// await stops the server if it does not become ready.
func (s *Server) await(ready func() error) (err error) {
	for deadline := time.Now().Add(startTimeout); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if err = ready(); err == nil {
			return nil
		}
	}
	s.Stop()
	return fmt.Errorf("an emulator did not start: %w\n%s", err, s.Output())
}

func installed(tool string) (string, error) {
	root := cmp.Or(os.Getenv("SNIP_TOOLS"), os.ExpandEnv("$HOME/.cache/snip"))
	path, err := exec.LookPath(filepath.Join(root, tool))
	if err != nil {
		return "", fmt.Errorf("%w; `make stack-tools` installs it", err)
	}
	return path, nil
}

func loopback(port string) string { return "127.0.0.1:" + port }

var issuedPorts sync.Map

// freePort returns a port that nothing listens on. It is below the range that the
// kernel hands to outgoing connections, which could take it before an emulator does.
func freePort() string {
	for {
		port := strconv.Itoa(12_000 + rand.N(20_000))
		if _, issued := issuedPorts.LoadOrStore(port, true); issued {
			continue
		}
		if listener, err := net.Listen("tcp", loopback(port)); err == nil && listener.Close() == nil {
			return port
		}
	}
}
