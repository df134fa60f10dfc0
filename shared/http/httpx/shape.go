package httpx

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"snip/shared/domain/fault"
)

// A body's size does not bound what it decodes to: three bytes make a string of 16, or an imported row of 700.
const (
	maxJSONTokens  = 1_000_000 // more than a restore of the fullest counts needs
	maxJSONObjects = 30_000
)

var errTooManyValues = fault.New(fault.TooLarge, "the body has more than %d JSON objects or %d values; send it in several requests", maxJSONObjects, maxJSONTokens)

// checkShape refuses JSON with too many values, before any is decoded. It leaves bad syntax to the decoder.
func checkShape(body []byte) error {
	if bytes.Count(body, []byte(",")) < maxJSONObjects {
		return nil
	}
	// Looking for repeated names would keep them all.
	dec := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true))
	for tokens, objects := 0, 0; tokens <= maxJSONTokens && objects <= maxJSONObjects; tokens++ {
		token, err := dec.ReadToken()
		if err != nil {
			return nil //nolint:nilerr // the end, or as far as the decoder will get
		}
		if token.Kind() == '{' {
			objects++
		}
	}
	return errTooManyValues
}
