package server

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheSweepsMetricIsThereBeforeASweepSucceeds(t *testing.T) {
	response := httptest.NewRecorder()
	newMetrics().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	assert.Contains(t, response.Body.String(), "snip_last_sweep_timestamp_seconds 0\n")
}
