package compat

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/fault"
)

func FuzzKuttExpiry(f *testing.F) {
	for _, seed := range []string{"2 days", "2.5 HRS", "1 month", "100", "5ms", " "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		expiry, err := kuttExpiry(text)
		if err != nil || text == "" {
			return
		}
		expires, err := expiry.Resolve(time.Now())
		if err != nil {
			assert.ErrorContains(t, err, "9999")
		} else {
			assert.False(t, expires.IsZero(), "%q must not become a link that never expires", text)
		}
	})
}

func FuzzReadForm(f *testing.F) {
	f.Add("a=1;b&c=%zz", "x; y")
	f.Add("a=1&a=2", "\xe9+%20")
	f.Fuzz(func(t *testing.T, body, value string) {
		read := func(body string) (url.Values, error) {
			return readForm(httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)))
		}
		if _, err := read(body); err != nil {
			assert.True(t, fault.Is(err, fault.Invalid), err)
		}
		form, err := read("code=" + strings.ReplaceAll(url.QueryEscape(value), "%3B", ";"))
		require.NoError(t, err)
		assert.Equal(t, value, form.Get("code"))
	})
}
