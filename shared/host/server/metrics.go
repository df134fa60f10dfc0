package server

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	vm "github.com/VictoriaMetrics/metrics"
	"github.com/felixge/httpsnoop"
)

// metrics is what the metrics listener serves, in Prometheus's text format.
type metrics struct {
	set       *vm.Set
	lastSweep *vm.Gauge // zero until a sweep succeeds, so that an alert on its age fires if none ever does
}

func newMetrics() *metrics {
	set := vm.NewSet()
	return &metrics{set: set, lastSweep: set.NewGauge("snip_last_sweep_timestamp_seconds", nil)}
}

// measure labels requests by route, since paths are unbounded and hold paste ids.
func (m *metrics) measure(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen := httpsnoop.CaptureMetrics(next, w, r)
		route := cmp.Or(r.Pattern, "other")
		m.set.GetOrCreateCounter(fmt.Sprintf(`snip_requests_total{route=%q,status="%d"}`, route, seen.Code)).Inc()
		m.set.GetOrCreatePrometheusHistogram(fmt.Sprintf(`snip_request_duration_seconds{route=%q}`, route)).Update(seen.Duration.Seconds())
	})
}

func (m *metrics) swept() { m.lastSweep.Set(float64(time.Now().Unix())) }

func (m *metrics) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	m.set.WritePrometheus(w)
	vm.WriteProcessMetrics(w)
}
