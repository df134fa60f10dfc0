package items

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/storage/idempotency"
)

const maxIdempotencyKey = 255

// idempotencyRecord returns nil when the request has no key. It goes by what the request
// means and not by its bytes, since a retried form has another boundary. content is nil for a link.
func idempotencyRecord(caller access.Caller, req CreateRequest, content *item.Content) (*idempotency.Record[Created], error) {
	key := req.Idempotency.Value
	if key == "" {
		return nil, nil
	}
	if len(key) > maxIdempotencyKey {
		return nil, fault.New(fault.Invalid, "the Idempotency-Key is longer than %d bytes", maxIdempotencyKey)
	}
	var contentHash []byte
	if content != nil {
		contentHash = content.SHA256
	}
	options := *req.Options
	options.Content.Value, options.ContentBase64.Value = "", nil // contentHash stands for them
	encoded, err := json.Marshal(&options)
	if err != nil {
		return nil, fault.New(fault.Invalid, "an option is not UTF-8 text")
	}
	return idempotency.New[Created](sender(caller), key, req.Idempotency.Request, string(encoded), string(contentHash))
}

func sender(caller access.Caller) string {
	return cmp.Or(caller.User, " "+caller.Network()) // no user's name has a space
}

// summary is what is stored of a result.
func (c Created) summary() Created {
	c.Item = c.Item.Summary()
	return c
}

// mayBeRepeat reports whether the caller has used the request's key before.
func (c *Creator) mayBeRepeat(ctx context.Context, caller access.Caller, req CreateRequest) bool {
	return req.Idempotency.Value != "" && idempotency.MayBeUsed(ctx, c.cfg.Catalog.Local().Store, sender(caller), req.Idempotency.Value, c.cfg.Now())
}

// replayOr returns the first result for a repeat that would now be rejected, as when its expiry has passed or the quota is used up.
func (c *Creator) replayOr(ctx context.Context, caller access.Caller, req CreateRequest, content *item.Content, rejection error) (Created, error) {
	if record, _ := idempotencyRecord(caller, req, content); record != nil {
		if first, found, err := record.Replay(ctx, c.cfg.Catalog.Local().Store, c.cfg.Now()); found && err == nil {
			return first, nil
		}
	}
	return Created{}, rejection
}
