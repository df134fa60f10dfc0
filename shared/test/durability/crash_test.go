package durability

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
	"snip/shared/host/server"
	"snip/shared/host/server/servertest"
)

var kills = flag.Int("kills", 4, "how many times to kill the server")

// state is the hash of an item's target or bytes. The zero value is an item that is gone.
type state = [sha256.Size]byte

// tracked is what a writer knows of one item.
type tracked struct {
	kind item.Kind
	// could is one state after an acknowledged write, and two after a write that got no response.
	could []state
	// verified is false until the item has been read back from a later process.
	verified bool
}

// writer makes and changes items of its own, and so knows what each must hold.
type writer struct {
	random    *rand.Rand
	items     map[string]*tracked
	live      []string
	issued    int
	responses int
}

func (w *writer) content() []byte {
	return noise([]int{20, 10_000, 10_000, 300_000}[w.random.IntN(4)]+w.random.IntN(100), byte(w.random.Uint32()))
}

func (w *writer) target() string { return fmt.Sprint("https://example.com/", w.random.Uint64()) }

func (w *writer) made(id string, kind item.Kind, content []byte) {
	w.items[id] = &tracked{kind: kind, could: []state{sha256.Sum256(content)}}
	w.live, w.issued = append(w.live, id), w.issued+1
}

func (w *writer) change(id string, to state, send func() error) error {
	it := w.items[id]
	it.could, it.verified = append(it.could, to), false
	err := send()
	if err == nil {
		it.could = []state{to}
	}
	return err
}

func (w *writer) writeOnce(p *process) error {
	switch choice := w.random.IntN(10); {
	case choice < 3 || len(w.live) == 0:
		target := w.target()
		link, err := p.createLink(target)
		if err == nil {
			w.made(link.ID, item.Link, []byte(target))
		}
		return err
	case choice < 5:
		return w.paste(p, choice == 3)
	case choice < 6:
		return w.upload(p)
	case choice < 8:
		return w.edit(p, w.live[w.random.IntN(len(w.live))])
	}
	at := w.random.IntN(len(w.live))
	id := w.live[at]
	w.live = slices.Delete(w.live, at, at+1)
	return w.change(id, state{}, func() error { return errorOf(p.call(http.MethodDelete, "/api/v1/items/"+id, adminKey, nil)) })
}

func (w *writer) paste(p *process, burn bool) error {
	content, query := w.content(), ""
	if burn {
		query = "?max_views=1"
	}
	id, err := p.putPaste(query, bytes.NewReader(content))
	if err != nil {
		return err
	}
	if w.made(id, item.Paste, content); !burn {
		return nil
	}
	w.live = w.live[:len(w.live)-1]
	return w.change(id, state{}, func() error { return errorOf(p.call(http.MethodPost, "/p/"+id, "", nil)) })
}

func (w *writer) upload(p *process) error {
	content := w.content()
	upload, err := p.callJSON(http.MethodPost, "/api/v1/uploads", "", map[string]any{"size": len(content)})
	if err != nil {
		return err
	}
	if _, err := p.call(http.MethodPut, upload.Parts[0].URL, "", content); err != nil {
		return err
	}
	// Whether or not the completion gets a response, the part did, and so the paste can be completed.
	w.made(upload.ID, item.Paste, content)
	return p.awaitReady(upload.ID)
}

func (p *process) awaitReady(id string) error {
	for {
		paste, err := p.callJSON(http.MethodPost, "/api/v1/uploads/"+id+"/complete", adminKey, nil)
		if err != nil || paste.State == apitypes.Ready {
			return err
		}
	}
}

func (w *writer) edit(p *process, id string) error {
	content := w.content()
	path, fields := "/api/v1/paste/", map[string]any{"content_base64": content}
	if w.items[id].kind == item.Link {
		target := w.target()
		content, path, fields = []byte(target), "/api/v1/urls/", map[string]any{"url": target}
	}
	return w.change(id, sha256.Sum256(content), func() error { return errorOf(p.callJSON(http.MethodPatch, path+id, adminKey, fields)) })
}

// read returns an item's state, as an admin, who spends no view.
func (p *process) read(id string) (state, error) {
	it, err := p.callJSON(http.MethodGet, "/api/v1/items/"+id, adminKey, nil)
	content := []byte(it.URL)
	if err == nil && it.State == apitypes.Pending {
		err = p.awaitReady(id)
	}
	if rejected, _ := errors.AsType[statusError](err); rejected.status == http.StatusNotFound {
		return state{}, nil
	}
	if err == nil && it.Kind == item.Paste {
		content, err = p.call(http.MethodGet, "/p/"+id+"/raw", adminKey, nil)
	}
	return sha256.Sum256(content), err
}

// verify reads back the items that have changed since they were last read, or all.
func (w *writer) verify(t *testing.T, p *process, all bool) {
	for id, it := range w.items {
		if it.verified && !all {
			continue
		}
		found, err := p.read(id)
		require.NoError(t, err, id)
		require.Contains(t, it.could, found, "the %s %s", it.kind, id)
		it.could, it.verified = []state{found}, true
	}
}

// killUnderLoad kills the server at a random moment after each writer has had some responses.
func killUnderLoad(t *testing.T, p *process, writers []*writer) {
	const responsesEach = 10
	var busy, stopped sync.WaitGroup
	for _, w := range writers {
		busy.Add(1)
		isBusy := sync.OnceFunc(busy.Done)
		stopped.Go(func() {
			defer isBusy()
			for n := 1; ; n++ {
				if err := w.writeOnce(p); err != nil {
					assert.NotErrorAs(t, err, new(statusError))
					return
				}
				if w.responses++; n == responsesEach {
					isBusy()
				}
			}
		})
	}
	busy.Wait()
	time.Sleep(rand.N(50 * time.Millisecond))
	require.NoError(t, p.Process.Kill())
	stopped.Wait()
	logged, _ := p.wait()
	require.NotContains(t, logged, "ERROR")
}

func TestKillsLoseNothingAcknowledged(t *testing.T) {
	data, writers := t.TempDir(), make([]*writer, clients)
	for i := range writers {
		writers[i] = &writer{random: rand.New(rand.NewPCG(2, uint64(i))), items: map[string]*tracked{}}
	}
	p := start(t, data)
	for round := 1; round <= *kills; round++ {
		killUnderLoad(t, p, writers)
		p = start(t, data)
		for _, w := range writers {
			w.verify(t, p, round == *kills)
		}
	}
	p.stop(t)

	issued, ids, responses := 0, map[string]*tracked{}, 0
	for _, w := range writers {
		issued, responses = issued+w.issued, responses+w.responses
		maps.Copy(ids, w.items)
	}
	assert.Equal(t, issued, len(ids), "an id was issued twice")
	t.Logf("%d kills, %d acknowledged writes, %d ids", *kills, responses, issued)

	// Once every paste has expired, one sweep must collect whatever the kills left half done.
	server := servertest.Start(t, func(c *server.Config) { c.Data = data })
	server.Advance(31 * 24 * time.Hour)
	require.NoError(t, server.Sweep(t.Context()))
	assert.Empty(t, blobsOnDisk(t, data))
}
