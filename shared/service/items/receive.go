package items

import (
	"context"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/storage/contentstore"
)

// receive takes in a request's bytes, within the caller's limits.
func (c *Creator) receive(ctx context.Context, caller access.Caller, req CreateRequest, in *contentstore.Incoming) error {
	data, given, err := contentOption(req.Options)
	switch {
	case err != nil:
	case req.Body == nil:
		in.Set(data)
	case given:
		err = fault.InField("content", "the request's body is already the paste")
	default:
		err = c.receiveBody(ctx, caller, req, in)
	}
	if err != nil {
		return err
	}
	return c.cfg.Quotas.CheckSize(caller, in.Content.Size)
}

func (c *Creator) receiveBody(ctx context.Context, caller access.Caller, req CreateRequest, in *contentstore.Incoming) error {
	if req.Size >= 0 {
		if err := c.cfg.Quotas.CheckSize(caller, req.Size); err != nil {
			return err
		}
	}
	return in.Receive(ctx, c.cfg.Quotas.LimitBody(caller, req.Body), req.Size, func(atLeast int64) error {
		// A repeat is due its first result, and only its bytes can show that it is one.
		if err := c.precheck(ctx, caller, req, atLeast); err != nil && !c.mayBeRepeat(ctx, caller, req) {
			return err
		}
		return nil
	})
}

// precheck returns now the error that a paste of at least this size would get after its last byte.
func (c *Creator) precheck(ctx context.Context, caller access.Caller, req CreateRequest, size int64) error {
	it, err := c.validator.NewItem(ctx, caller, item.NewPaste, req.Options, item.Item{Content: &item.Content{Size: req.Size}})
	if err == nil && it.Alias {
		_, _, err = c.checkAliasFree(ctx, caller, it)
	}
	if err != nil {
		return err
	}
	return c.cfg.Quotas.CheckBytes(ctx, caller, size)
}

func contentOption(o *item.Options) (data []byte, given bool, err error) {
	if o.Content.Given && o.ContentBase64.Given {
		return nil, true, fault.InField("content", "send either this or content_base64, not both")
	}
	if o.Content.Given {
		return []byte(o.Content.Value), true, nil
	}
	return o.ContentBase64.Value, o.ContentBase64.Given, nil
}
