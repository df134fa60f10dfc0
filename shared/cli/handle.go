package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"snip/shared/client"
	"snip/shared/domain/naming"
	"snip/shared/format/apitypes"
	"snip/shared/service/auth"
)

// createdItem is the token and the key of an item that the user made.
type createdItem struct {
	ShortURL string    `json:"short_url"`
	Created  time.Time `json:"created"` // tells it from a later item with its alias
	Token    string    `json:"token"`
	Fragment string    `json:"fragment,omitzero"`
}

func createdItemFile(origin, id string) string { return fileFor("items", origin, fileID(id)) }

// fileID is the same for every spelling of an alias.
func fileID(id string) string {
	if naming.IsGenerated(id) {
		return id
	}
	return naming.Fold(id)
}

func (a *App) saveToken(origin string, created apitypes.Item, fragment string) error {
	if created.Token == "" { // a reused link
		return nil
	}
	return a.state.save(createdItemFile(origin, created.ID), createdItem{created.ShortURL, created.CreatedAt, created.Token, fragment})
}

// handle is an item that the user named, and a client with the best credential they have for it.
type handle struct {
	apitypes.Item
	client   *client.Client
	fragment string
	typed    string // the name that led to the item, where that is not its own
	replaced bool   // the user made an earlier item of this name, and may mean that one
}

// locked reports whether the item must be opened before anything of it is shown.
func (h handle) locked() bool { return h.Revision == 0 }

// find looks up an id or a short URL as a visitor would, overlooking an extension or closing punctuation.
func (a *App) find(ctx context.Context, argument string) (handle, error) {
	ref, err := client.ParseRef(argument)
	if err != nil {
		return handle{}, err
	}
	h, err := a.lookUp(ctx, ref)
	if err != nil || naming.Fold(h.ID) == naming.Fold(ref.ID) {
		return h, err
	}
	// The token is saved under the item's own name.
	typed := ref.ID
	ref.ID = h.ID
	h, err = a.lookUp(ctx, ref)
	h.typed = typed
	return h, err
}

// findToChange is find for a delete or an edit, which must not act on an item that the user did not mean:
// on "v1" because "v1.2" is gone, or on one that has taken the name of theirs.
func (a *App) findToChange(ctx context.Context, argument string) (handle, error) {
	h, err := a.find(ctx, argument)
	switch {
	case err != nil:
	case h.typed != "" && !naming.IsGenerated(h.ID) && naming.Fold(strings.TrimRight(h.typed, "/")) != naming.Fold(h.ID):
		err = fmt.Errorf("there is no item %q; if you mean %q, name it exactly", h.typed, h.ID)
	case h.replaced:
		err = fmt.Errorf(`the item that you made as %q has ended, and the name now belongs to another; to change that one, first look at it with "snip get --json"`, h.ID)
	}
	return h, err
}

// lookUp asks with the item's token if that is remembered and still works, and otherwise with the user's key.
func (a *App) lookUp(ctx context.Context, ref client.Ref) (handle, error) {
	origin, known, err := a.originFor(ref)
	if err != nil {
		return handle{}, err
	}
	if known.Token != "" {
		h, err := getHandle(ctx, a.client(origin, known.Token), ref.ID)
		if h.fragment = cmp.Or(ref.Fragment, known.Fragment); !tokenRejected(err) {
			return h, err
		}
	}
	c, err := a.connectTo(origin)
	if err != nil {
		return handle{}, err
	}
	h, err := getHandle(ctx, c, ref.ID)
	switch h.fragment = ref.Fragment; {
	case known.Token == "" || h.locked():
	case h.CreatedAt.Equal(known.Created):
		h.fragment = cmp.Or(ref.Fragment, known.Fragment)
	default:
		_, isToken := auth.ParseToken(c.Credential) // which says what item is meant
		h.replaced = !isToken
	}
	return h, err
}

// getHandle returns a handle whose client acts on no later item with the same name.
func getHandle(ctx context.Context, c *client.Client, id string) (handle, error) {
	it, err := c.Item(ctx, id)
	return handle{Item: it, client: c.For(it.Ref)}, err
}

// tokenRejected reports whether a token may have ended, with its item or with the key that made the item.
// An item that is paused or has not started is then not found.
func tokenRejected(err error) bool {
	return client.Denied(err) || client.Status(err) == http.StatusNotFound
}

// asOwner trades a token for the owner's key, if the user has that: a token has only an anonymous caller's limits.
func (a *App) asOwner(ctx context.Context, h handle) handle {
	if c, err := a.connectTo(h.client.Origin); err == nil && h.Owner != "" && c.Credential != h.client.Credential {
		if me, err := c.Me(ctx); err == nil && me.User == h.Owner {
			h.client = c.For(h.Ref)
		}
	}
	return h
}

// originFor returns the server to ask about an item, and what is remembered of the item there.
func (a *App) originFor(ref client.Ref) (origin string, known createdItem, err error) {
	if origin, err = a.origin(); err != nil {
		return "", known, err
	}
	if known, err = load[createdItem](a.state, createdItemFile(origin, ref.ID)); err != nil {
		return "", known, err
	}
	// A server may be reached at one address and give out URLs at another.
	issued, _ := client.ParseRef(known.ShortURL) // empty if nothing is remembered
	if ref.Origin == "" || ref.Origin == origin || ref.Origin == issued.Origin {
		return origin, known, nil
	}
	known, err = load[createdItem](a.state, createdItemFile(ref.Origin, ref.ID))
	return ref.Origin, known, err
}
