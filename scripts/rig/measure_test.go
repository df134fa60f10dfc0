//go:build stack

package rig_test

import (
	"flag"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/scripts/rig"
	"snip/shared/format/apitypes"
	"snip/shared/host/lambda/deployment"
)

var update = flag.Bool("update", false, "rewrite "+measuredFile)

const (
	measuredFile = "../cost/measured.json"
	runs         = 26 // two leases of an anonymous caller's rate
)

// usage is what an operation takes, by the names of the cost model.
type usage map[string]float64

// totalUsage returns what the whole stack has used.
func (v visitor) totalUsage() usage {
	u := usage{"read_units": 0, "write_units": 0, "s3_puts": 0, "s3_gets": 0, "blob_bytes": 0, "record_bytes": float64(v.rig.RecordBytes())}
	for _, call := range v.rig.Calls() {
		u["read_units"] += call.ReadUnits
		u["write_units"] += call.WriteUnits
		switch {
		case call.Service != "s3" || call.Operation == "DeleteObject": // which is free
		case call.Operation == "GetObject" || call.Operation == "HeadObject":
			u["s3_gets"]++
		default: // listing costs as much
			u["s3_puts"]++
		}
	}
	for _, size := range v.objects("") {
		u["blob_bytes"] += float64(size)
	}
	for _, function := range deployment.Functions() {
		u["log_bytes"] += float64(len(strings.Join(v.rig.Log(function), "")))
	}
	return u
}

// used returns each operation's share of what do takes.
func (v visitor) used(do func()) usage {
	before := v.totalUsage()
	do()
	u := v.totalUsage()
	for name := range u {
		u[name] = max(u[name]-before[name], 0) / runs
	}
	u["response_bytes"] = 0
	return u
}

// requests measures a request, and holds the usual one to a number of calls.
func (v visitor) requests(mostCalls int, request func(run int) response) usage {
	v.Helper()
	var calls []int
	var reads []float64
	responseBytes := 0
	u := v.used(func() {
		for run := range runs {
			made := v.callsDuring(func() { responseBytes += request(run).size() })
			calls, reads = append(calls, len(made)), append(reads, 0)
			for _, call := range made {
				reads[run] += call.ReadUnits
			}
		}
	})
	// Medians leave out the block list, which an instance reads every few seconds however busy it is.
	slices.Sort(calls)
	slices.Sort(reads)
	assert.LessOrEqual(v, calls[runs/2], mostCalls)
	u["read_units"], u["response_bytes"] = reads[runs/2], float64(responseBytes)/runs
	return u
}

func (a response) size() int {
	var head strings.Builder
	_ = a.header.Write(&head) // a Builder never fails
	return head.Len() + len(a.body)
}

// sourceCode returns 10 KB of a file whose version go.mod pins.
func sourceCode(t *testing.T) string {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/stretchr/testify/assert").Output()
	require.NoError(t, err)
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "assertions.go"))
	require.NoError(t, err)
	return string(source[:10_000])
}

func TestTheCostModelsInputIsTrue(t *testing.T) {
	v := visitor{T: t, rig: rig.New(t, rig.Options{Instances: 1})}
	source := sourceCode(t)
	var links, pastes [runs]string
	sweep := func() { require.NoError(t, v.rig.Sweep(t.Context())) }
	tally := func() { require.NoError(t, v.rig.TallyVisits(t.Context())) }
	v.create("urls", `{"url": "https://example.com/"}`) // makes what a stack makes once

	measured := map[string]usage{}
	measured["create_link"] = v.requests(2, func(run int) response {
		made := v.want(201, "POST", "/api/v1/urls", `{"url": "https://www.example.com/articles/2027/01/a-typical-title?utm_source=newsletter&utm_medium=email"}`)
		links[run] = "/" + decode[apitypes.Item](v, made).ID
		return made
	})
	measured["resolve_link"] = v.requests(1, func(run int) response { return v.want(302, "GET", links[run], "") })
	v.requests(0, func(int) response { return v.want(302, "GET", links[0], "") })
	measured["tally_link"] = v.used(tally)
	measured["create_paste"] = v.requests(2, func(run int) response {
		made := v.want(201, "POST", "/", source)
		pastes[run] = strings.TrimSpace(made.body)
		return made
	})
	measured["read_paste"] = v.requests(1, func(run int) response { return v.want(200, "GET", pastes[run]+"/raw", "") })

	idle := v.used(sweep)
	for range runs {
		v.want(201, "POST", "/?expires=2s", source)
	}
	time.Sleep(2 * time.Second)
	measured["expire_paste"] = v.used(sweep)
	for name, fixed := range idle {
		measured["expire_paste"][name] = max(measured["expire_paste"][name]-fixed, 0)
	}

	if *update {
		save(t, measured)
	}
	text, err := os.ReadFile(measuredFile)
	require.NoError(t, err)
	var saved map[string]usage
	require.NoError(t, json.Unmarshal(text, &saved))
	require.ElementsMatch(t, slices.Collect(maps.Keys(measured)), slices.Collect(maps.Keys(saved)))
	for operation, u := range measured {
		for name, got := range u {
			slack := 0.1*got + 0.2
			if strings.HasSuffix(name, "_bytes") {
				slack += 100 // a header or two
			}
			assert.InDelta(t, got, saved[operation][name], slack, "%s of %s; run this test with -update", name, operation)
		}
	}
}

func save(t *testing.T, measured map[string]usage) {
	for _, u := range measured {
		for name := range u {
			u[name] = math.Round(u[name]*100) / 100
		}
	}
	text, err := json.Marshal(measured, json.Deterministic(true), jsontext.WithIndent("  "))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(measuredFile, append(text, '\n'), 0o644))
}
