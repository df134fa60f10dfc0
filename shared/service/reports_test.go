package service_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/client"
	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/format/apitypes"
	"snip/shared/service/paging"
)

var moderator = access.Caller{Principal: access.Principal{User: "moderator", Admin: true}, Tier: access.Admin, KeyID: "moderator"}

// reportByName files a report as the first releases did, with no fingerprint.
func (w world) reportByName(id, name string) {
	report := apitypes.Report{ID: id, Item: name, Reason: "phishing", CreatedAt: w.Services.Now()}
	_, err := w.Services.Backups.Restore(w.t.Context(), moderator, []apitypes.Entry{{Report: &report}})
	require.NoError(w.t, err)
	w.Advance(time.Second)
}

func TestAReportWithOnlyANameNeverDeletesALaterItem(t *testing.T) {
	w := newWorld(t)
	named := func(alias string) {
		_, err := w.link(anyone, item.Options{Alias: item.Set(alias)})
		require.NoError(t, err)
	}
	named("still")
	w.reportByName("1", "still")
	w.reportByName("2", "still")
	w.reportByName("3", "later")
	w.reportByName("4", "imported")
	named("later")
	backdated := `{"links": [{"code": "imported", "url": "https://example.com/", "created_at": "2020-01-01T00:00:00Z"}]}`
	_, err := client.Call[apitypes.ImportReport](t.Context(), &client.Client{Origin: w.Services.Settings.BaseURL, Credential: w.AdminKey},
		client.Request{Method: http.MethodPost, Path: "/api/v1/import/links", Body: []byte(backdated)}, nil)
	require.NoError(t, err)

	for id, name := range map[string]string{"3": "later", "4": "imported"} {
		_, err := w.Services.Moderation.TakeDown(t.Context(), moderator, id)
		assert.True(t, fault.Is(err, fault.Conflict), "%v", err)
		_, header, _ := w.fetch(http.MethodGet, w.Services.Settings.BaseURL+"/"+name, nil)
		assert.Equal(t, "https://example.com/", header.Get("Location"))
	}
	deleted, err := w.Services.Moderation.TakeDown(t.Context(), moderator, "1")
	require.NoError(t, err)
	assert.Equal(t, "still", deleted)

	open, _, err := w.Services.Moderation.ListReports(t.Context(), moderator, paging.Page{})
	require.NoError(t, err)
	require.Len(t, open, 2)
	assert.Equal(t, apitypes.ReportedUnknown, open[0].State, "whether the imported link came later cannot be told")
	assert.Equal(t, apitypes.ReportedEnded, open[1].State)
}
