//go:build stack

package rig_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/scripts/rig"
	"snip/shared/format/apitypes"
	"snip/shared/host/lambda/deployment"
	"snip/shared/http/route"
)

// TestStack covers what only AWS has. The behaviour of both hosts is in TestBlackBox.
func TestStack(t *testing.T) {
	r := rig.New(t, rig.Options{Instances: 4, Settings: map[string]string{"standard-rate": "0.001", "standard-burst": "10"}})
	for _, test := range []struct {
		name string
		run  func(visitor)
	}{
		{"the origin rejects direct calls", directCalls},
		{"resolve cannot write", resolveOnlyReads},
		{"views are exact across instances", racingReaders},
		{"a rate holds across instances", sharedRate},
		{"a create whose write is resent makes one item", resentWrites},
		{"a dropped connection does not fail a request whose rate is shared", droppedConnections},
		{"a log that is delivered twice counts once", logDeliveredTwice},
		{"an upload turns ready by way of the queue", uploadThroughQueue},
		{"an upload outlasts an outage of the table", uploadThroughOutage},
		{"the sweep finishes an upload whose event is delayed", uploadWithoutEvent},
		{"the sweep leaves no byte", sweepLeavesNothing},
		{"logs hold no secret", quietLogs},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(visitor{T: t, rig: r}) })
	}
}

func directCalls(v visitor) {
	link := v.create("urls", `{"url": "https://example.com/"}`)
	v.want(403, "GET", v.rig.GatewayURL+"/"+link.ID, "")
	v.want(403, "POST", v.rig.GatewayURL+"/api/v1/urls", `{"url": "https://example.com/"}`)
	v.want(200, "GET", v.rig.GatewayURL+"/-/health", "")
}

func resolveOnlyReads(v visitor) {
	actions := v.rig.Actions(route.Resolve)
	assert.Contains(v, actions, "dynamodb:GetItem")
	assert.Subset(v, []string{"dynamodb:GetItem", "dynamodb:BatchGetItem", "dynamodb:Query", "logs:CreateLogStream", "logs:PutLogEvents"}, actions)
}

// race returns how many of the requests got each status.
func (v visitor) race(requests int, method, path string) map[int]int {
	var mu sync.Mutex
	var racing sync.WaitGroup
	statuses := map[int]int{}
	for range requests {
		racing.Go(func() {
			got := v.send(method, path, "")
			mu.Lock()
			defer mu.Unlock()
			statuses[got.status]++
		})
	}
	racing.Wait()
	return statuses
}

func racingReaders(v visitor) {
	for _, views := range []int{1, 7} {
		paste := v.create("paste", `{"content": "once", "max_views": `+strconv.Itoa(views)+`}`)
		assert.Equal(v, map[int]int{200: views, 404: 50 - views}, v.race(50, "POST", "/p/"+paste.ID))
	}
}

func (v visitor) newUser(name, tier string) visitor {
	v.key = decode[apitypes.Key](v, v.admin().want(201, "POST", "/api/v1/keys", `{"user": "`+name+`", "tier": "`+tier+`"}`)).Key
	return v
}

func sharedRate(v visitor) {
	user := v.newUser("hasty", "standard")
	assert.Equal(v, map[int]int{200: 10, 429: 30}, user.race(40, "GET", "/api/v1/items"))
	rejected := user.want(429, "POST", "/api/v1/urls", `{"url": "https://example.com/"}`) // in another function
	assert.NotEmpty(v, rejected.header.Get("Retry-After"))
}

func resentWrites(v visitor) {
	user := v.newUser("unlucky", "admin")
	var writes atomic.Int32
	v.intercept(func(call rig.Call, w http.ResponseWriter, r *http.Request, aws http.Handler) {
		if call.Function == route.Create && (call.Operation == "PutItem" || call.Operation == "TransactWriteItems") && writes.Add(1)%2 == 1 {
			aws.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler) // applied, and the response lost
		}
		aws.ServeHTTP(w, r)
	})
	made := []string{
		user.create("urls", `{"url": "https://example.com/"}`).ID,
		user.create("urls", `{"url": "https://example.com/", "alias": "resent"}`).ID,
		user.create("paste", `{"content": "text"}`).ID,
	}
	alone := v.create("urls", `{"url": "https://example.com/alone", "alias": "alone"}`) // no owner, so no transaction
	assert.Equal(v, "https://example.com/alone", v.want(302, "GET", "/"+alone.ID, "").header.Get("Location"))
	require.GreaterOrEqual(v, writes.Load(), int32(8))

	var listed []string
	for _, it := range decode[apitypes.Items](v, user.want(200, "GET", "/api/v1/items", "")).Items {
		listed = append(listed, it.ID)
	}
	assert.ElementsMatch(v, made, listed)
}

// Each instance's first write of the bucket is dropped, and its second meets another instance's.
func droppedConnections(v visitor) {
	user := v.newUser("thawing", "standard")
	var dropNext atomic.Bool
	v.intercept(func(call rig.Call, w http.ResponseWriter, r *http.Request, aws http.Handler) {
		if call.Operation == "PutItem" && dropNext.Swap(false) {
			panic(http.ErrAbortHandler)
		}
		aws.ServeHTTP(w, r)
	})
	for range 4 {
		dropNext.Store(true)
		user.want(200, "GET", "/api/v1/items", "")
		require.False(v, dropNext.Load())
	}
}

func logDeliveredTwice(v visitor) {
	link := v.create("urls", `{"url": "https://example.com/", "alias": "메뉴"}`)
	for range 5 {
		v.want(302, "GET", "/"+url.PathEscape(link.ID), "")
	}
	log, err := v.rig.RotateLog()
	require.NoError(v, err)
	for range 2 {
		require.NoError(v, v.rig.DeliverLog(v.Context(), log))
		visits := decode[apitypes.Visits](v, v.admin().want(200, "GET", "/api/v1/items/"+url.PathEscape(link.ID)+"/visits", ""))
		assert.Equal(v, int64(5), visits.Total)
		assert.Equal(v, map[string]int64{rig.ViewerCountry: 5}, visits.Countries)
		assert.Empty(v, v.objects(log.Name), "the log is deleted")
	}
}

func quietLogs(v visitor) {
	paste := v.admin().create("paste", `{"content": "marked-content", "password": "marked-password"}`)
	v.want(200, "POST", "/p/"+paste.ID, `{"password": "marked-password"}`)
	for _, function := range deployment.Functions() {
		log := strings.Join(v.rig.Log(function), "")
		for _, secret := range []string{"marked-", paste.ID, paste.Token, v.rig.AdminKey, "127.0.0.1\""} {
			assert.NotContains(v, log, secret, function)
		}
	}
	assert.Contains(v, strings.Join(v.rig.Log(route.View), ""), `"route":"POST /p/{id}"`)
}

func TestOutages(t *testing.T) {
	r := rig.New(t, rig.Options{Instances: 1, CallTimeout: time.Second})
	for name, outage := range map[string]rig.Interceptor{
		"down": func(_ rig.Call, w http.ResponseWriter, _ *http.Request, _ http.Handler) { failTable(w) },
		"slow": func(_ rig.Call, _ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() },
	} {
		t.Run(name, func(t *testing.T) {
			v := visitor{T: t, rig: r}
			for _, request := range [][3]string{{"GET", "/unknown"}, {"GET", "/-/health"}, {"POST", "/api/v1/urls", `{"url": "https://example.com/"}`}} {
				v.intercept(outage)
				var attempts []int
				for range 4 {
					attempts = append(attempts, len(v.callsDuring(func() {
						assert.NotEmpty(t, v.want(503, request[0], request[1], request[2]).header.Get("Retry-After"))
					})))
				}
				// Three calls of four attempts open the breaker, and so does one that gets no response to two.
				// The read of the block lists is under way beside that one.
				assert.LessOrEqual(t, slices.Max(attempts), map[string]int{"down": 12, "slow": 2 * 2}[name])
				assert.Contains(t, attempts, 0, "the breaker responds without calling")

				r.Intercept(nil)
				v.eventually("service returns", func() bool { return v.send(request[0], request[1], request[2]).status < 400 })
			}
		})
	}
}
