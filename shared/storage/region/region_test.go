package region_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"snip/shared/format/apitypes"
)

const (
	target = "https://example.com/"
	aLink  = `{"url": "` + target + `"}`
)

func (w *world) create(digit int, route, options string) (made apitypes.Item) {
	w.t.Helper()
	response := w.send(digit, "POST", "/api/v1/"+route, options)
	require.Equal(w.t, 201, response.Code, response.Body)
	require.NoError(w.t, json.Unmarshal(response.Body.Bytes(), &made))
	return made
}

func (w *world) destination(digit int, id string) string {
	return w.send(digit, "GET", "/"+id, "").Header().Get("Location")
}

func withAlias(alias, url string) string { return fmt.Sprintf(`{"url": %q, "alias": %q}`, url, alias) }

func TestANewLinkResolvesAtOnceInTheOtherRegion(t *testing.T) {
	w := newWorld(t)
	assert.Equal(t, "/-/not-found", w.destination(secondary, "menu"))
	assert.Equal(t, target, w.destination(secondary, w.create(primary, "urls", withAlias("menu", target)).ID))
	assert.Equal(t, target, w.destination(secondary, w.create(primary, "urls", aLink).ID))
	assert.Equal(t, target, w.destination(primary, w.create(secondary, "urls", aLink).ID))
}

func TestDuringACut(t *testing.T) {
	w := newWorld(t)
	links := []apitypes.Item{w.create(primary, "urls", aLink), w.create(secondary, "urls", aLink), w.create(secondary, "urls", withAlias("menu", target))}
	w.catchUp()
	unreplicated := w.create(primary, "urls", aLink)
	w.cut = true

	for _, digit := range []int{primary, secondary} {
		for _, link := range links {
			assert.Equal(t, target, w.destination(digit, link.ID))
		}
		assert.Equal(t, target, w.destination(digit, w.create(digit, "urls", aLink).ID))
	}
	assert.Equal(t, target, w.destination(secondary, "MENU."))
	for what, response := range map[string]int{
		"a link that may exist": w.send(secondary, "GET", "/"+unreplicated.ID, "").Code,
		"a new alias":           w.send(secondary, "POST", "/api/v1/urls", withAlias("other", target)).Code,
		"a delete":              w.send(secondary, "DELETE", "/api/v1/urls/"+links[0].ID, "", links[0].Token).Code,
	} {
		assert.Equal(t, 503, response, what)
	}
}

func TestARegionThatWasNeverUsedCanCreateDuringACut(t *testing.T) {
	w := newWorld(t)
	w.cut = true
	assert.Equal(t, target, w.destination(secondary, w.create(secondary, "urls", aLink).ID))
}

func TestReadsGoToAnotherReplica(t *testing.T) {
	w := newWorld(t)
	links := []apitypes.Item{w.create(primary, "urls", aLink), w.create(secondary, "urls", aLink)}
	w.catchUp()
	w.down = secondary
	for _, link := range links {
		assert.Equal(t, target, w.destination(secondary, link.ID))
	}
}

// In any order of requests, cuts and partial replication, what may happen once happens exactly once.
func TestNothingIsGrantedOrServedTwice(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	w, round := newWorld(t), 0
	rapid.Check(t, func(t *rapid.T) {
		round++
		anywhere := rapid.IntRange(primary, secondary)
		alias := fmt.Sprint("name-", round)
		burning := w.create(anywhere.Draw(t, "home"), "paste", `{"content": "secret", "max_views": 1}`)
		var granted []string
		served, attempts := 0, 0
		contend := func(digit int) {
			attempts++
			url := fmt.Sprint(target, attempts)
			if w.send(digit, "POST", "/api/v1/urls", withAlias(alias, url)).Code == 201 {
				granted = append(granted, url)
			}
			if w.send(digit, "POST", "/p/"+burning.ID, "").Body.String() == "secret" {
				served++
			}
		}

		for range rapid.IntRange(1, 6).Draw(t, "steps") {
			w.cut = false
			w.replicate(rapid.IntRange(0, 6).Draw(t, "replicated"))
			w.cut = rapid.Bool().Draw(t, "cut")
			contend(anywhere.Draw(t, "region"))
		}
		w.cut = false
		contend(secondary)
		w.catchUp()
		contend(primary)

		require.Equal(t, 1, served)
		require.Len(t, granted, 1)
		require.Equal(t, granted[0], w.destination(primary, alias))
		require.Equal(t, granted[0], w.destination(secondary, alias))
	})
}
