//go:build stack

package rig_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/scripts/rig"
	"snip/shared/format/apitypes"
	"snip/shared/host/lambda/deployment"
	"snip/shared/http/route"
	"snip/shared/storage/blob"
)

var twoParts = strings.Repeat("a line of a heap dump\n", 450_000)

func (v visitor) begin(content, options string) apitypes.Upload {
	v.Helper()
	return decode[apitypes.Upload](v, v.admin().want(201, "POST", "/api/v1/uploads", fmt.Sprintf(`{"name": "dump", "size": %d%s}`, len(content), options)))
}

func (v visitor) sendParts(u apitypes.Upload, content string, parts ...apitypes.Part) {
	v.Helper()
	for _, part := range parts {
		rest := content[int64(part.Number-1)*u.PartSize:]
		v.want(200, "PUT", part.URL, rest[:min(len(rest), int(u.PartSize))])
	}
}

func (v visitor) complete(u apitypes.Upload) {
	v.Helper()
	require.Contains(v, []int{200, 202}, v.admin().send("POST", "/api/v1/uploads/"+u.ID+"/complete", "").status)
}

func (v visitor) upload(content, options string) apitypes.Upload {
	v.Helper()
	u := v.begin(content, options)
	v.sendParts(u, content, u.Parts...)
	v.complete(u)
	return u
}

func (v visitor) state(u apitypes.Upload) apitypes.Item {
	v.Helper()
	return decode[apitypes.Item](v, v.admin().want(200, "GET", "/api/v1/items/"+u.ID, ""))
}

func (v visitor) assertHolds(u apitypes.Upload, content string) {
	v.Helper()
	paste := v.state(u)
	require.Equal(v, apitypes.Ready, paste.State)
	assert.Equal(v, fmt.Sprintf("%x", sha256.Sum256([]byte(content))), paste.SHA256)
	signed := v.want(302, "GET", "/p/"+u.ID+"/raw", "").header.Get("Location")
	assert.True(v, v.want(200, "GET", signed, "").body == content, "the bytes differ")
}

// objects returns the sizes of those that have part in their names.
func (v visitor) objects(part string) map[string]int64 {
	v.Helper()
	objects, err := v.rig.Objects(v.Context())
	require.NoError(v, err)
	maps.DeleteFunc(objects, func(name string, _ int64) bool { return !strings.Contains(name, part) })
	return objects
}

func uploadThroughQueue(v visitor) {
	calls := v.callsDuring(func() {
		u := v.begin(twoParts, "")
		require.Len(v, u.Parts, 2)
		v.sendParts(u, twoParts, u.Parts[0])

		resumed := decode[apitypes.Upload](v, v.admin().want(200, "GET", "/api/v1/uploads/"+u.ID, ""))
		v.sendParts(u, twoParts, resumed.Parts...)
		v.complete(u)
		require.NoError(v, v.rig.Drain(v.Context()))

		assert.NotEqual(v, 200, v.send("PUT", u.Parts[0].URL, strings.Repeat("x", int(u.PartSize))).status)
		v.assertHolds(u, twoParts)
	})
	assert.Equal(v, 3, count(calls, route.Upload, "UploadPart"), "each part once, and the replay")
	assert.Equal(v, 1, count(calls, deployment.Metadata, "GetObject"))
}

// uploadWhileCutOff returns an upload whose event has failed, and will until the interceptor is removed.
func (v visitor) uploadWhileCutOff() apitypes.Upload {
	var failed atomic.Int32
	v.intercept(func(call rig.Call, w http.ResponseWriter, r *http.Request, aws http.Handler) {
		if call.Function == deployment.Metadata && call.Service == "dynamodb" {
			failed.Add(1)
			failTable(w)
		} else {
			aws.ServeHTTP(w, r)
		}
	})
	u := v.upload(twoParts, "")
	v.eventually("the event comes back after its first delivery", func() bool { return failed.Load() > 4 })
	require.Equal(v, apitypes.Pending, v.state(u).State)
	return u
}

func uploadThroughOutage(v visitor) {
	u := v.uploadWhileCutOff()
	v.rig.Intercept(nil)
	require.NoError(v, v.rig.Drain(v.Context()))
	v.assertHolds(u, twoParts)
}

func uploadWithoutEvent(v visitor) {
	u := v.uploadWhileCutOff()
	require.NoError(v, v.rig.Sweep(v.Context()))
	v.assertHolds(u, twoParts)
}

func sweepLeavesNothing(v visitor) {
	require.NoError(v, v.rig.Drain(v.Context()))
	before := v.objects("/" + blob.UploadPrefix)
	expired, extended, abandoned := v.upload(twoParts, ""), v.upload(twoParts, ""), v.begin(twoParts, "")
	v.sendParts(abandoned, twoParts, abandoned.Parts[0])
	require.NoError(v, v.rig.Drain(v.Context()))

	const ttl = 8 * time.Second // long enough for the next request on a busy machine
	expire := func(u apitypes.Upload, in string) {
		v.admin().want(200, "PATCH", "/api/v1/paste/"+u.ID, `{"expires": "`+in+`"}`)
	}
	expire(expired, "1s")
	expire(extended, ttl.String())
	firstExpiry := time.Now().Add(ttl)
	expire(extended, "1h")
	v.admin().want(200, "DELETE", "/api/v1/paste/"+abandoned.ID, "")
	time.Sleep(time.Until(firstExpiry))

	require.NoError(v, v.rig.Sweep(v.Context()))
	assert.Len(v, v.objects("/"+blob.UploadPrefix), len(before)+1)
	v.assertHolds(extended, twoParts)
	v.want(404, "PUT", abandoned.Parts[1].URL, twoParts[abandoned.PartSize:]) // its parts went with the upload
}
