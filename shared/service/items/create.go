package items

import (
	"context"
	"io"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/storage/contentstore"
	"snip/shared/storage/idempotency"
	"snip/shared/storage/kv"
)

// Creator makes items.
type Creator struct {
	cfg       *Config
	validator *Validator
}

// CreateRequest is a request to create an item.
type CreateRequest struct {
	// Options of a paste may still be added to by Body until it reports EOF, as a form's later fields are.
	Options *item.Options
	// Body is a paste's bytes, when they are not among the options. Size is its length, or -1 if unknown.
	Body io.Reader
	Size int64
	// Idempotency is zero when the caller sent no key.
	Idempotency idempotency.Key
}

// Created is the result of a create.
type Created struct {
	Item   *item.Item `cbor:"1,keyasint"`
	Token  string     `cbor:"2,keyasint,omitzero"` // empty for a link that is reused or shared
	Reused bool       `cbor:"3,keyasint,omitzero"` // an existing link, which the reuse option found
}

// CreateLink makes a link.
func (c *Creator) CreateLink(ctx context.Context, caller access.Caller, req CreateRequest) (Created, error) {
	return c.create(ctx, caller, item.NewLink, req, nil)
}

// CreatePaste makes a paste. Its bytes are durable before the record that names them.
func (c *Creator) CreatePaste(ctx context.Context, caller access.Caller, req CreateRequest) (Created, error) {
	in := c.cfg.Contents.NewIncoming()
	defer in.Release(ctx)
	if err := c.validator.CheckCreate(caller); err != nil {
		return Created{}, err
	}
	if err := c.receive(ctx, caller, req, in); err != nil {
		return Created{}, err
	}
	return c.create(ctx, caller, item.NewPaste, req, in)
}

// CreatePending makes a paste whose bytes are still to be uploaded.
func (c *Creator) CreatePending(ctx context.Context, caller access.Caller, req CreateRequest) (Created, error) {
	in := c.cfg.Contents.NewIncoming()
	defer in.Release(ctx)
	if in.Content.Size = req.Options.Size.Value; in.Content.Size < 1 {
		return Created{}, fault.InField("size", "it must be the file's length in bytes, and at least 1")
	}
	if err := c.cfg.Quotas.CheckSize(caller, in.Content.Size); err != nil {
		return Created{}, err
	}
	return c.create(ctx, caller, item.NewUpload, req, in)
}

// create checks, charges and commits a new item. in is nil for a link.
func (c *Creator) create(ctx context.Context, caller access.Caller, use item.Use, req CreateRequest, in *contentstore.Incoming) (created Created, err error) {
	var given item.Item
	if in != nil {
		given.Content = &in.Content
	}
	it, err := c.validator.NewItem(ctx, caller, use, req.Options, given)
	if err == nil {
		err = c.cfg.Quotas.ChargeDailyBytes(ctx, caller, chargedBytes(it))
	}
	if err != nil {
		return c.replayOrReject(ctx, caller, req, given.Content, err)
	}

	var extraWrites []kv.Write
	switch use {
	case item.NewPaste:
		extraWrites, err = in.Place(ctx, it)
	case item.NewUpload:
		extraWrites, err = in.BeginUpload(ctx, it)
	}
	if err == nil {
		created, err = c.insert(ctx, caller, it, req, extraWrites)
	}
	if created.Item != it { // rejected, or an earlier item is the result
		c.cfg.Quotas.RefundDailyBytes(ctx, caller, chargedBytes(it))
	} else if in != nil {
		in.Committed = true
	}
	return created, err
}

// chargedBytes returns what a new item counts for against an anonymous caller's day.
func chargedBytes(it *item.Item) int64 {
	if it.Content == nil {
		return it.OptionBytes()
	}
	return it.OptionBytes() + it.Content.Size
}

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
	return c.cfg.Quotas.CheckDailyBytes(ctx, caller, size)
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
