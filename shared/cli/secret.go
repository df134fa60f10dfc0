package cli

import (
	"snip/shared/client"
	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
	"snip/shared/format/e2ee"
)

// withKey completes an encrypted paste's short URL.
func withKey(paste apitypes.Item, fragment string) apitypes.Item {
	if paste.Encrypted && fragment != "" {
		paste.ShortURL += "#" + fragment
	}
	return paste
}

// secret encrypts one revision. A nil one leaves it as it is.
type secret struct {
	Key  e2ee.Key  `json:"key"`
	Salt e2ee.Salt `json:"salt"`
}

func newSecret(options item.Options) *secret {
	if !options.Encrypted.Value {
		return nil
	}
	return &secret{e2ee.NewKey(), e2ee.NewSalt()}
}

// encrypt returns the bytes to send. If it encrypts them, it moves the name from the options into them.
func (s *secret) encrypt(in *input, options *item.Options) (client.Source, error) {
	if s == nil {
		return in, nil
	}
	name := options.Name.Value
	options.Name = item.Field[string]{}
	return e2ee.Encrypt(s.Key, s.Salt, name, in, in.Size())
}

func (s *secret) fragment() string {
	if s == nil {
		return ""
	}
	return s.Key.Fragment()
}
