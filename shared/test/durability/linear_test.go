package durability

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/domain/naming"
	"snip/shared/service"
	"snip/shared/service/items"
)

const clients = 6

// request is one call about the paste at one alias.
type request struct {
	verb, alias string
	text        string // that a create or an edit writes, which no other request does
	views       int    // of a create; 0 for no limit
}

// reply is what a caller learns.
type reply struct {
	fault    fault.Kind // Internal, the zero value, for none
	text     string
	revision int
}

// pasteState is the paste at an alias. The zero value is none.
type pasteState struct {
	text            string
	revision, views int
}

// step is the whole of what an alias should do, one request at a time.
func (h pasteState) step(r request) (pasteState, reply) {
	switch exists := h.revision > 0; {
	case r.verb == "create" && exists:
		return h, reply{fault: fault.Conflict}
	case r.verb == "create":
		return pasteState{r.text, 1, r.views}, reply{revision: 1}
	case !exists:
		return h, reply{fault: fault.NotFound}
	case r.verb == "edit":
		return pasteState{r.text, h.revision + 1, h.views}, reply{revision: h.revision + 1}
	case r.verb == "delete":
		return pasteState{}, reply{}
	}
	shown := reply{text: h.text, revision: h.revision}
	if r.verb == "open" && h.views > 0 {
		if h.views--; h.views == 0 {
			return pasteState{}, shown
		}
	}
	return h, shown
}

var model = porcupine.Model{
	Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
		byAlias := map[string][]porcupine.Operation{}
		for _, op := range history {
			alias := op.Input.(request).alias
			byAlias[alias] = append(byAlias[alias], op)
		}
		return slices.Collect(maps.Values(byAlias))
	},
	Init: func() any { return pasteState{} },
	Step: func(state, input, output any) (bool, any) {
		next, want := state.(pasteState).step(input.(request))
		return want == output.(reply), next
	},
}

// content puts half of the texts in blobs, which the sweep races to erase.
func (r request) content() item.Field[[]byte] {
	return item.Set(append([]byte(r.text+"\n"), noise(int(r.text[len(r.text)-1]%2)*inBlob, 0)...))
}

func (r request) send(ctx context.Context, s *service.Services) (reply, error) {
	var it *item.Item
	var data []byte
	var err error
	switch r.verb {
	case "create":
		o := &item.Options{Alias: item.Set(r.alias), ContentBase64: r.content()}
		if r.views > 0 {
			o.MaxViews = item.Set(r.views)
		}
		var created items.Created
		created, err = s.Creator.CreatePaste(ctx, owner, items.CreateRequest{Options: o})
		it = created.Item
	case "edit":
		it, err = s.Editor.Edit(ctx, owner, item.Paste, naming.Name{ID: r.alias}, &item.Options{ContentBase64: r.content()})
	case "delete":
		it, err = new(item.Item), s.Editor.Delete(ctx, owner, item.Paste, naming.Name{ID: r.alias})
	case "open":
		var opened items.Opened
		opened, err = s.Reader.Open(ctx, anonymous, naming.Name{ID: r.alias}, items.OpenRequest{})
		it, data = opened.Item, opened.Bytes
	case "getCached":
		var seen items.Viewable
		if seen, err = s.Reader.GetCached(ctx, anonymous, naming.Name{ID: r.alias}); err == nil {
			it = seen.Item
			data, err = s.Reader.Bytes(ctx, it.Content)
		}
	}
	if fault.Is(err, fault.NotFound) || fault.Is(err, fault.Conflict) {
		return reply{fault: fault.From(err).Kind}, nil
	} else if err != nil {
		return reply{}, err
	}
	text, _, _ := strings.Cut(string(data), "\n")
	return reply{text: text, revision: it.Revision}, nil
}

// race has clients send random requests about two aliases to the instances, while sweeps run.
func (w *world) race(instances []service.Parts, each int, read string, views []int) []porcupine.Operation {
	verbs := []string{"create", "create", "edit", "edit", "delete", read, read, read}
	histories := make([][]porcupine.Operation, clients)
	var clock atomic.Int64
	var racing sync.WaitGroup
	for client := range clients {
		racing.Go(func() {
			random, instance := rand.New(rand.NewPCG(1, uint64(client))), instances[client%len(instances)]
			s, jobs := service.New(instance), service.NewJobs(instance)
			for n := range each {
				r := request{
					verb: verbs[random.IntN(len(verbs))], alias: []string{"one", "two"}[random.IntN(2)],
					text: fmt.Sprint(client, " ", n), views: views[random.IntN(len(views))],
				}
				called := clock.Add(1)
				got, err := r.send(w.t.Context(), s)
				assert.NoError(w.t, err, r.verb)
				histories[client] = append(histories[client], porcupine.Operation{ClientId: client, Input: r, Call: called, Output: got, Return: clock.Add(1)})
				if n%10 == client {
					assert.NoError(w.t, errorOf(jobs.Sweep(w.t.Context())))
				}
			}
		})
	}
	racing.Wait()
	return slices.Concat(histories...)
}

func requireLinearizable(t *testing.T, history []porcupine.Operation) {
	require.True(t, porcupine.CheckOperations(model, history), "%+v", history)

	// The check must be able to fail: a read of what nobody wrote has no place in any order.
	read := slices.IndexFunc(history, func(op porcupine.Operation) bool { return op.Output.(reply).text != "" })
	require.NotEqual(t, -1, read, "nothing was ever read")
	history[read].Output = reply{text: "never written", revision: 1}
	require.False(t, porcupine.CheckOperations(model, history))
}

// requireLinearizableStore races instances that share the world's store, as functions do.
func (w *world) requireLinearizableStore(each int) {
	requireLinearizable(w.t, w.race([]service.Parts{w.newParts(), w.newParts(), w.newParts()}, each, "open", []int{0, 1, 3}))
	w.restart()
	w.requireNothingLeft()
}

func TestHistoriesOnSQLiteAreLinearizable(t *testing.T) {
	newWorld(t, onAWS).requireLinearizableStore(300)
}

func TestTheBinarysCacheShowsEveryAcknowledgedChange(t *testing.T) {
	w := newWorld(t, onBinary)
	history := w.race([]service.Parts{w.parts}, 300, "getCached", []int{0})
	// A rejected write can have met a change that is stored but not yet acknowledged, which the cache need not show.
	requireLinearizable(t, slices.DeleteFunc(history, func(op porcupine.Operation) bool {
		return op.Input.(request).verb != "getCached" && op.Output.(reply).fault != 0
	}))
}
