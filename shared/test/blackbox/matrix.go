package blackbox

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/format/apitypes"
	"snip/shared/http/route"
)

// role is what a caller is to an item.
type role string

const (
	nobody     role = "anonymous"
	impostor   role = "an unknown key"
	stranger   role = "another user"
	otherToken role = "another item's token"
	reader     role = "a reader" // named only on a private item
	editor     role = "an editor"
	holder     role = "the item's token"
	owner      role = "the owner"
	admin      role = "an admin"
)

var roles = []role{nobody, impostor, stranger, otherToken, reader, editor, holder, owner, admin}

func (r role) canEdit() bool { return r == editor || r == holder || r == owner || r == admin }

// gate is the option that guards an item, if any.
type gate string

const (
	ungated     gate = "no gate"
	viewLimited gate = "max_views"
	passworded  gate = "password"
	private     gate = "private"
	unstarted   gate = "starts"
	paused      gate = "paused"
)

const (
	matrixPassword = "sesame"
	matrixViews    = 1000
)

// subject is the sort of item that a route is tried on.
type subject string

const (
	aLink    subject = "link"
	aPaste   subject = "paste"
	anUpload subject = "upload"
)

// probe says how to try one route, and who may use it.
type probe struct {
	rule rule
	ok   int       // the status for a caller whom the rule allows; zero is any success or redirect
	on   []subject // empty when the route is about no item
	// request fills in a call that has the route's method and path, and the caller's credential as a bearer.
	request func(c *call, t trial)
}

func (p probe) call(s *session, r route.Route, t trial) *call {
	c := s.call(r.Method, fill(r.Path, t.ID)).as(t.credential)
	if p.request != nil {
		p.request(c, t)
	}
	return c
}

// trial is one cell of the matrix.
type trial struct {
	apitypes.Item // as its owner made it
	role          role
	gate          gate
	credential    string
}

// matrix crosses every route with every kind of caller and every gate.
func matrix(s *session) {
	var names []string
	for _, r := range route.All() {
		names = append(names, r.Name)
	}
	require.ElementsMatch(s, names, slices.Collect(maps.Keys(probes)), "each route needs its entry in matrix_routes.go")

	cast := map[role]apitypes.Key{
		nobody: {}, impostor: {Key: fresh("key")}, stranger: s.newUser(), otherToken: {Key: s.link(nil).Token},
		reader: s.newUser(), editor: s.newUser(), owner: s.owner, admin: {Key: s.AdminKey},
	}
	for _, g := range []gate{ungated, viewLimited, passworded, private, unstarted, paused} {
		s.test(string(g), func(s *session) {
			stage := &stage{s, g, cast, map[subject]apitypes.Item{}}
			for _, r := range route.All() {
				stage.play(r, probes[r.Name])
				if r == route.Show { // which has another answer for browsers
					stage.play(r, probe{discreet, 0, onItems, inBrowser})
				}
			}
		})
	}
}

// stage holds an item of each sort behind one gate.
type stage struct {
	*session
	gate  gate
	cast  map[role]apitypes.Key
	items map[subject]apitypes.Item
}

func (s *stage) play(r route.Route, p probe) {
	subjects := p.on
	if len(subjects) == 0 && s.gate == private {
		subjects = []subject{aPaste} // no gate bears on such a route, so it is tried once, where most could leak
	}
	for _, sort := range subjects {
		for _, who := range roles {
			t := trial{Item: s.item(sort), role: who, gate: s.gate, credential: s.cast[who].Key}
			if who == holder {
				t.credential = t.Token
			}
			s.judge(r, p, t, p.call(s.session, r, t).send())
		}
		if made, exists := s.items[sort]; exists && s.gate == viewLimited && r != route.Open {
			assert.Equal(s, matrixViews, s.inspect(made.ID).ViewsLeft, "%s spent a view", r.Name)
		}
		if r == route.Open {
			delete(s.items, sort)
		}
	}
}

func (s *stage) judge(r route.Route, p probe, t trial, a *answer) {
	s.Helper()
	cell := fmt.Sprintf("%s on a %s, as %s: %s", r.Name, t.Kind, t.role, a)
	verdict := p.rule(t.role, t.gate)
	switch {
	case verdict.refusal != 0:
		assert.Equal(s, verdict.refusal, a.StatusCode, cell)
	case verdict.anyStatus:
	case p.ok != 0:
		assert.Equal(s, p.ok, a.StatusCode, cell)
	default:
		assert.Less(s, a.StatusCode, 400, cell)
	}

	a.hides(t.Token, matrixPassword)
	if !t.role.canEdit() {
		a.hides(t.Title, t.Tags[0], t.Editors[0])
	}
	if !verdict.reveals {
		a.hides(slices.DeleteFunc([]string{t.URL, t.Name, t.SHA256, t.Content}, func(secret string) bool { return secret == "" })...)
	}
	if len(p.on) > 0 && t.gate != ungated {
		a.isNeverStored()
	}
	if len(p.on) > 0 && verdict.deletes {
		s.get(apiPath(t.Item)).as(s.AdminKey).want(404)
		maps.DeleteFunc(s.items, func(_ subject, it apitypes.Item) bool { return it.ID == t.ID })
	}
}

// item returns the stage's item of a sort, making another if the last was deleted.
func (s *stage) item(sort subject) apitypes.Item {
	if it, exists := s.items[sort]; exists {
		return it
	}
	options := with(fields{"title": fresh("title"), "tags": []string{fresh("tag")}, "editors": []string{s.cast[editor].User}}, map[gate]fields{
		viewLimited: {"max_views": matrixViews},
		passworded:  {"password": matrixPassword},
		private:     {"readers": []string{s.cast[reader].User}},
		paused:      {"paused": true},
		unstarted:   {"starts": "1d"},
	}[s.gate])
	var it apitypes.Item
	switch sort {
	case aLink:
		it = s.link(options)
	case aPaste:
		content := fresh("content")
		it = s.paste(with(options, fields{"name": fresh("name"), "content": content}))
		it.Content = content
	case anUpload:
		it = s.beginUpload(1, with(options, fields{"name": fresh("name")})).Item
	}
	s.items[sort] = it
	return it
}

var wildcard = regexp.MustCompile(`\{[^}]+\}`)

// fill puts an item's id in a route's path, and a name that nothing has in any other wildcard.
func fill(path, id string) string {
	return wildcard.ReplaceAllStringFunc(path, func(name string) string {
		switch strings.Trim(name, "{.}") {
		case "$":
			return ""
		case "id", "item":
			return url.PathEscape(id)
		}
		return fresh("none") + ".example"
	})
}
