package client

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// ErrWrongHash ends a download whose bytes are not those that the server stored.
var ErrWrongHash = errors.New("the bytes that arrived do not match the paste's SHA-256")

// Download is a paste's bytes. It carries on from where a connection
// dropped, and ends in io.EOF only if the bytes have the right hash.
type Download struct {
	Size int64  // -1 if unknown
	Name string // the sender's text, which may be empty or unfit for a path

	ctx    context.Context
	client *Client
	fetch  func(http.Header) (*http.Response, error) // asks for the bytes, again if need be
	body   io.ReadCloser                             // nil once dropped
	etag   string
	offset int64
	hash   hash.Hash
	want   string
}

func pagePath(id string) string { return "/p/" + url.PathEscape(id) }

// Download reads a paste that need not be opened. Revision 0 is the current one.
func (c *Client) Download(ctx context.Context, id string, revision int) (*Download, error) {
	path := pagePath(id) + "/raw"
	if revision > 0 {
		path += "?revision=" + strconv.Itoa(revision)
	}
	d := &Download{ctx: ctx, client: c}
	// Each try goes by way of the server, since a signed URL may have expired.
	d.fetch = func(header http.Header) (*http.Response, error) {
		resp, err := c.attempt(ctx, Request{Method: http.MethodGet, Path: path, Header: header})
		if err != nil {
			return nil, err
		}
		if d.body == nil && d.offset == 0 {
			d.want = hashFromETag(resp)
		}
		if location := redirect(resp); location != "" {
			return fetchWithoutCredential(ctx, location, header)
		}
		return resp, nil
	}
	return d.begin(Briefly)
}

// redirect returns where a response points, and closes it, if it is a redirect.
func redirect(resp *http.Response) string {
	location, err := resp.Location()
	if err != nil || resp.StatusCode < http.StatusMultipleChoices {
		return ""
	}
	resp.Body.Close()
	return location.String()
}

func fetchWithoutCredential(ctx context.Context, address string, header http.Header) (*http.Response, error) {
	req, err := newRequest(ctx, http.MethodGet, address, header, nil)
	if err != nil {
		return nil, err
	}
	return send(transport, req)
}

// hashFromETag reads the server's ETag, which a proxy may have marked as weak.
func hashFromETag(resp *http.Response) string {
	return strings.Trim(strings.TrimPrefix(resp.Header.Get("ETag"), "W/"), `"`)
}

// begin makes the first request.
func (d *Download) begin(policy Retry) (*Download, error) {
	resp, err := retry(d.ctx, d.client, policy, func() (*http.Response, error) { return d.fetch(nil) })
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		defer resp.Body.Close()
		return nil, readError(resp)
	}
	_, disposition, _ := mime.ParseMediaType(resp.Header.Get("Content-Disposition")) // a paste may have no name
	d.Size, d.Name = resp.ContentLength, disposition["filename"]
	d.body, d.etag, d.hash = resp.Body, resp.Header.Get("ETag"), sha256.New()
	return d, nil
}

// SHA256 returns the hash that the server states for the bytes.
func (d *Download) SHA256() string { return d.want }

func (d *Download) Read(p []byte) (int, error) {
	n, err := retry(d.ctx, d.client, Patiently, func() (int, error) { return d.read(p) })
	d.hash.Write(p[:n])
	d.offset += int64(n)
	if err == io.EOF && hex.EncodeToString(d.hash.Sum(nil)) != d.want { //nolint:errorlint // A dropped connection may wrap one.
		err = ErrWrongHash
	}
	return n, err
}

func (d *Download) read(p []byte) (int, error) {
	if d.body == nil {
		if err := d.resume(); err != nil {
			return 0, err
		}
	}
	n, err := d.body.Read(p)
	switch {
	case err == nil || err == io.EOF:
		return n, err
	case n > 0:
		return n, nil // the next read meets the error again
	}
	d.body.Close()
	d.body = nil
	return 0, &NetworkError{d.client.Origin, err}
}

func (d *Download) resume() error {
	resp, err := d.fetch(http.Header{"Range": {fmt.Sprintf("bytes=%d-", d.offset)}})
	if err != nil {
		return err
	}
	if resp.Header.Get("ETag") != d.etag {
		resp.Body.Close()
		return errors.New("the paste changed while it was being downloaded")
	}
	if resp.StatusCode == http.StatusOK { // an open ignores ranges, and a proxy may
		if _, err := io.CopyN(io.Discard, resp.Body, d.offset); err != nil {
			resp.Body.Close()
			return &NetworkError{d.client.Origin, err}
		}
	}
	d.body = resp.Body
	return nil
}

// Close ends the download.
func (d *Download) Close() error {
	if d.body == nil {
		return nil
	}
	return d.body.Close()
}
