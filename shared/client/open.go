package client

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"snip/shared/format/apitypes"
)

// reopenLimit is the server's two minutes, less some time for a request to arrive. A later repeat would spend another view.
const reopenLimit = 110 * time.Second

var errTooLateToReopen = errors.New("the item did not arrive within two minutes of being opened")

// Opening is one reader's request to open a gated item. However often it is sent within two minutes, it spends one view.
type Opening struct {
	ID       string
	Password string
	Key      string // random, and known to this reader only
}

// NewOpening returns an opening with a key of its own.
func NewOpening(id, password string) Opening { return Opening{id, password, rand.Text()} }

// Link opens a link, and returns its target.
func (o Opening) Link(ctx context.Context, c *Client) (string, error) {
	tries := opener{Opening: o}
	resp, err := retry(ctx, c, whileReopenable, func() (*http.Response, error) { return tries.send(ctx, c) })
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusSeeOther || resp.Header.Get("Location") == "" {
		return "", readError(resp)
	}
	return resp.Header.Get("Location"), nil
}

// Paste opens a paste, and returns its bytes.
func (o Opening) Paste(ctx context.Context, c *Client) (*Download, error) {
	d, tries := &Download{ctx: ctx, client: c}, opener{Opening: o}
	var signedURL string // of a large paste; it lasts longer than the opening does
	d.fetch = func(header http.Header) (*http.Response, error) {
		if signedURL == "" {
			resp, err := tries.send(ctx, c)
			if err != nil {
				return nil, err
			}
			if d.offset == 0 {
				d.want = hashFromETag(resp)
			}
			location := redirect(resp)
			if location == "" {
				return resp, nil
			} else if hashFromETag(resp) == "" {
				return nil, errors.New("the name now belongs to a link")
			}
			signedURL = location
		}
		return fetchWithoutCredential(ctx, signedURL, header)
	}
	return d.begin(whileReopenable)
}

// opener sends an opening for as long as that cannot spend a second view.
type opener struct {
	Opening
	firstSent time.Time // of the first try that may have spent one
}

func (o *opener) send(ctx context.Context, c *Client) (*http.Response, error) {
	now := time.Now()
	if !o.firstSent.IsZero() && now.Sub(o.firstSent) > reopenLimit {
		return nil, errTooLateToReopen
	}
	// A header would lose a password's outer spaces.
	body, err := json.Marshal(struct {
		Password string `json:"password,omitzero"`
	}{o.Password})
	if err != nil {
		return nil, err
	}
	header := http.Header{apitypes.HeaderIdempotency: {o.Key}}
	resp, err := c.attempt(ctx, Request{Method: http.MethodPost, Path: pagePath(o.ID), Header: header, Body: body, isJSON: true, transport: openTransport})
	if o.firstSent.IsZero() && !unprocessed(err) {
		o.firstSent = now
	}
	return resp, err
}
