package durability

import (
	"time"

	"github.com/stretchr/testify/require"

	"snip/shared/domain/access"
	"snip/shared/domain/item"
	"snip/shared/service"
)

const pastExpiry = 8 * 24 * time.Hour

// scenario is one write path.
type scenario struct {
	// prepare sets the scene, and returns the write.
	prepare func(w *world) (act func() error)
	// repeatable says that the write may be sent again even if it was applied.
	repeatable bool
}

func errorOf[T any](_ T, err error) error { return err }

func keyed(d service.CreateRequest) service.CreateRequest {
	d.Idempotency.Key = "once"
	return d
}

func createLink(caller access.Caller, draft func() service.CreateRequest) func(*world) func() error {
	return func(w *world) func() error {
		return func() error { return errorOf(w.CreateLink(w.t.Context(), caller, draft())) }
	}
}

func createPaste(caller access.Caller, draft func() service.CreateRequest) func(*world) func() error {
	return func(w *world) func() error {
		return func() error { return errorOf(w.CreatePaste(w.t.Context(), caller, draft())) }
	}
}

func editHistory(o item.Options) func(*world) func() error {
	return func(w *world) func() error {
		w.history(owner, "notes")
		return func() error { return errorOf(w.Edit(w.t.Context(), owner, item.Paste, "notes", &o)) }
	}
}

func open(views, size int) func(*world) func() error {
	return func(w *world) func() error {
		o := named("secret")
		o.MaxViews = item.Set(views)
		w.paste(owner, o, size)
		return func() error { return errorOf(w.Open(w.t.Context(), anonymous, "secret", service.OpenRequest{})) }
	}
}

func openWithNonce(w *world) func() error {
	o := named("secret")
	o.MaxViews = item.Set(1)
	w.paste(owner, o, inBlob)
	return func() error {
		return errorOf(w.Open(w.t.Context(), anonymous, "secret", service.OpenRequest{Nonce: nonce}))
	}
}

func deleteAfter(setUp func(*world)) func(*world) func() error {
	return func(w *world) func() error {
		setUp(w)
		return func() error { return w.Delete(w.t.Context(), admin, service.AnyKind, "notes") }
	}
}

func sweepAfter(setUp func(*world)) func(*world) func() error {
	return func(w *world) func() error {
		setUp(w)
		w.pass(pastExpiry)
		w.history(owner, "bystander")
		return w.sweep
	}
}

var scenarios = map[string]scenario{
	"create a link":            {createLink(anonymous, func() service.CreateRequest { return linkDraft(named("")) }), false},
	"create a link with a key": {createLink(owner, func() service.CreateRequest { return keyed(linkDraft(named(""))) }), true},
	"create a link to reuse":   {createLink(owner, func() service.CreateRequest { return linkDraft(&item.Options{Reuse: item.Set(true)}) }), true},
	"create a small paste":     {createPaste(anonymous, func() service.CreateRequest { return pasteDraft(named(""), inRecord) }), false},
	"create a paste in a blob": {createPaste(owner, func() service.CreateRequest { return keyed(pasteDraft(named("notes"), inBlob)) }), true},
	"stream a paste":           {createPaste(anonymous, func() service.CreateRequest { return keyed(pasteDraft(named(""), streamed)) }), true},
	"take over an expired alias": {prepare: func(w *world) func() error {
		w.history(owner, "notes")
		w.pass(pastExpiry)
		return createPaste(owner, func() service.CreateRequest { return pasteDraft(named("notes"), streamed) })(w)
	}},

	"begin an upload": {repeatable: true, prepare: func(w *world) func() error {
		return func() error {
			_, _, err := w.BeginUpload(w.t.Context(), anonymous, keyed(uploadDraft(named("file"))))
			return err
		}
	}},
	"finish an upload": {repeatable: true, prepare: func(w *world) func() error {
		blob := w.upload(owner, "file")
		return func() error {
			if _, _, err := w.ResumeUpload(w.t.Context(), owner, "file"); err != nil {
				return err
			}
			return w.finishUpload("file", blob)
		}
	}},

	"edit into a record": {editHistory(item.Options{ContentBase64: item.Set(noise(inRecord, 3))}), true},
	"edit into a blob":   {editHistory(item.Options{ContentBase64: item.Set(noise(inBlob, 3))}), true},
	"extend a life":      {editHistory(item.Options{Expires: item.Set[item.When]("never")}), true},
	"limit the views":    {editHistory(item.Options{MaxViews: item.Set(5)}), true},
	"edit a reused link": {repeatable: true, prepare: func(w *world) func() error {
		id := w.link(owner, &item.Options{Reuse: item.Set(true)}).Item.ID
		return func() error {
			return errorOf(w.Edit(w.t.Context(), owner, item.Link, id, &item.Options{URL: item.Set("https://example.com/second")}))
		}
	}},

	"spend a view":      {prepare: open(2, inBlob)},
	"burn a paste":      {prepare: open(1, inBlob)},
	"burn a download":   {prepare: open(1, downloaded)},
	"burn with a nonce": {openWithNonce, true},
	"delete a paste":    {prepare: deleteAfter(func(w *world) { w.history(owner, "notes") })},
	"delete an upload":  {prepare: deleteAfter(func(w *world) { w.upload(anonymous, "notes") })},

	"sweep an expired paste": {sweepAfter(func(w *world) { w.history(anonymous, "notes") }), true},
	"sweep an expired link":  {sweepAfter(func(w *world) { w.link(owner, named("link")) }), true},
	"sweep a lapsed upload":  {sweepAfter(func(w *world) { w.upload(owner, "file") }), true},
	"sweep after a crash":    {sweepAfter((*world).crashWhilePasting), true},
	"sweep half a restore":   {sweepAfter(func(w *world) { require.NoError(w.t, w.restore(archivedHistory()[:2])) }), true},

	"import links": {func(w *world) func() error { return w.importLinks }, true},
	"restore a paste": {repeatable: true, prepare: func(w *world) func() error {
		return func() error { return w.restore(archivedHistory()) }
	}},

	"count a visit": {repeatable: true, prepare: func(w *world) func() error {
		w.link(owner, named("link"))
		return w.visit("link")
	}},
	"create a key": {prepare: func(w *world) func() error {
		return func() error {
			_, _, err := w.CreateKey(w.t.Context(), admin, "someone", access.Premium)
			return err
		}
	}},
	"revoke a key": {prepare: func(w *world) func() error {
		key, _, err := w.CreateKey(w.t.Context(), admin, "someone", access.Premium)
		require.NoError(w.t, err)
		return func() error { return w.RevokeKey(w.t.Context(), admin, key.ID) }
	}},
	"block a domain": {repeatable: true, prepare: func(w *world) func() error {
		return func() error { return errorOf(w.BlockDomain(w.t.Context(), admin, "example.net")) }
	}},
	"report an item": {prepare: func(w *world) func() error {
		w.link(owner, named("link"))
		return func() error {
			return errorOf(w.Report(w.t.Context(), access.Caller{}, service.NewReport{Item: "link", Reason: "spam"}))
		}
	}},
}
