package blackbox

import (
	"net/http"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
)

func erasure(s *suite) {
	if s.Sweep == nil || s.StoredBlobs == nil {
		s.Skip("not run: the suite cannot sweep this target, or list its blobs")
	}
	// Each content has a size that no other test uses, and is found by it. Encryption adds a little.
	const step = 64 * kib
	size := mib + mib/4
	nextContent := func() string {
		size += step
		return randomBytes(size)
	}
	stored := func(content string) bool {
		return slices.ContainsFunc(s.StoredBlobs(s.T), func(size int64) bool {
			return size >= int64(len(content)) && size < int64(len(content))+step/2
		})
	}

	ended := map[string]string{}
	for _, end := range []string{"expired", "deleted", "revised"} {
		ended[end] = nextContent()
	}
	expired, deleted := s.upload(ended["expired"], nil), s.upload(ended["revised"], nil)
	s.edit(deleted, fields{"content_base64": []byte(ended["deleted"])}).want(200)
	for end, content := range ended {
		require.True(s, stored(content), "the %s bytes should be found while they are needed", end)
	}
	s.delete(apiPath(deleted)).as(deleted.Token).want(200)
	s.edit(expired, fields{"expires": "1s"}).want(200)

	ended["abandoned"] = nextContent()
	abandoned := s.beginUpload(len(ended["abandoned"]), nil)
	s.sendParts(abandoned, ended["abandoned"], abandoned.Parts...)
	s.delete(apiPath(abandoned.Item)).as(abandoned.Token).want(200)

	downloading := nextContent()
	signed := s.post(s.upload(downloading, fields{"max_views": 1}).ShortURL).want(303).location()

	lasting := nextContent()
	extended, firstExpiry := s.extendedPaste(lasting)
	time.Sleep(time.Until(firstExpiry))
	s.awaitExpiry(expired)

	s.Sweep(s.T)
	for end, content := range ended {
		s.await("the "+end+" bytes are erased", func() bool { return !stored(content) })
	}
	s.get(extended.RawURL).send().wantContent(lasting)
	s.get(signed).send().wantContent(downloading)
}

// extendedPaste returns a paste that was about to expire when its lifetime was extended, and that first expiry.
func (s *suite) extendedPaste(content string) (apitypes.Item, time.Time) {
	s.Helper()
	// A slow host may not get the second request in time, so it is given longer and longer.
	for seconds := 2; ; seconds *= 2 {
		paste := s.create(item.Paste, nil).json(fields{"content_base64": []byte(content), "expires": seconds}).want(201).item()
		if s.edit(paste, fields{"expires": "1h"}).want(200, 404).StatusCode == http.StatusOK {
			return paste, *paste.ExpiresAt
		}
	}
}
