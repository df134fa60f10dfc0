package rig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"snip/scripts/rig/emulator"
	"snip/shared/host/lambda/deployment"
	"snip/shared/http/route"
)

// maxPayload is Lambda's limit on an event and on a response.
const maxPayload = 6 << 20

var errEventTooLarge = errors.New("the event is over Lambda's limit")

type function struct {
	bootstrap   string
	environment []string
	id          string // in the template
	instances   []*emulator.Server
	idle        chan *emulator.Server
}

func (r *Rig) startFunctions(options Options) error {
	type properties struct {
		Role                string
		Timeout, MemorySize int
		Environment         struct{ Variables map[string]string }
	}
	return each(r.template, "AWS::Lambda::Function", func(id string, p properties) (err error) {
		asset := fmt.Sprint(r.template.Resources[id].Metadata["aws:asset:path"])
		name := route.Function(filepath.Base(asset))
		f := &function{id: id, idle: make(chan *emulator.Server, options.Instances)}
		f.bootstrap = filepath.Join(asset, "bootstrap")
		f.environment = []string{
			"AWS_REGION=" + emulator.Region, "AWS_ENDPOINT_URL=" + r.AWSURL,
			"AWS_ACCESS_KEY_ID=" + string(name), "AWS_SECRET_ACCESS_KEY=" + emulator.SecretKey,
			fmt.Sprint("AWS_LAMBDA_FUNCTION_TIMEOUT=", p.Timeout), fmt.Sprint("AWS_LAMBDA_FUNCTION_MEMORY_SIZE=", p.MemorySize),
			deployment.EnvCallTimeout + "=" + options.CallTimeout.String(),
		}
		for variable, value := range p.Environment.Variables {
			f.environment = append(f.environment, variable+"="+value)
		}
		if r.cloud.roles[name], err = readRole(r.template, p.Role); err != nil {
			return err
		}
		for range options.Instances {
			instance, err := emulator.StartFunction(r.dir, f.bootstrap, f.environment)
			if err != nil {
				return err
			}
			r.stops, f.instances = append(r.stops, instance.Stop), append(f.instances, instance)
			f.idle <- instance
		}
		r.functions[name] = f
		return nil
	})
}

// functionIn returns the function that a resolved reference names, or nil.
func (r *Rig) functionIn(reference string) *function {
	for _, f := range r.functions {
		if strings.Contains(reference, f.id) {
			return f
		}
	}
	return nil
}

// invoke decodes the response into out, unless that is nil.
func (f *function) invoke(ctx context.Context, event, out any) error {
	payload, err := json.Marshal(event)
	if err != nil {
		return err
	}
	if len(payload) > maxPayload {
		return errEventTooLarge
	}
	var instance *emulator.Server
	select {
	case instance = <-f.idle:
		defer func() { f.idle <- instance }()
	case <-ctx.Done():
		return ctx.Err()
	}
	// As on Lambda, an invocation goes on when its caller leaves.
	response, err := http.Post(instance.URL, "application/json", bytes.NewReader(payload))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	result, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	var failure struct {
		Type string `json:"errorType"`
	}
	if response.StatusCode != http.StatusOK || len(result) > maxPayload || json.Unmarshal(result, &failure) != nil || failure.Type != "" {
		return fmt.Errorf("%s failed: %.500s", f.id, result)
	}
	if out == nil {
		return nil
	}
	return json.Unmarshal(result, out)
}

// Command returns the file and the environment that a function runs with, for those who time its start.
func (r *Rig) Command(name route.Function) (bootstrap string, environment []string) {
	return r.functions[name].bootstrap, r.functions[name].environment
}

// Log returns the lines that a function's instances have written, without the emulator's own.
func (r *Rig) Log(name route.Function) (lines []string) {
	for _, instance := range r.functions[name].instances {
		for line := range strings.Lines(instance.Output()) {
			if strings.HasPrefix(line, "{") {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// failures returns the first few errors that each function logged.
func (r *Rig) failures() string {
	var report strings.Builder
	for name := range r.functions {
		count := 0
		for _, line := range r.Log(name) {
			if strings.Contains(line, `"level":"ERROR"`) && count < 10 {
				count++
				fmt.Fprintf(&report, "%s: %s", name, line)
			}
		}
	}
	return report.String()
}
