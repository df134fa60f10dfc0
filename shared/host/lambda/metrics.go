package lambda

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"snip/shared/host/lambda/deployment"
)

type metric struct {
	name, unit string
	value      float64
}

func count(name string, n int) metric { return metric{name, "Count", float64(n)} }

func oneIf(name string, happened bool) metric {
	if happened {
		return count(name, 1)
	}
	return count(name, 0)
}

// report logs one line, from which CloudWatch also takes metrics (its "embedded metric format").
func (h *Host) report(ctx context.Context, message string, metrics []metric, attrs ...any) {
	definitions := make([]string, len(metrics))
	for i, m := range metrics {
		definitions[i] = fmt.Sprintf(`{"Name":%q,"Unit":%q}`, m.name, m.unit)
		attrs = append(attrs, m.name, m.value)
	}
	directive := fmt.Appendf(nil, `[{"Namespace":%q,"Dimensions":[[%q,%q]],"Metrics":[%s]}]`,
		deployment.MetricNamespace, deployment.MetricService, deployment.MetricDimension, strings.Join(definitions, ","))
	slog.InfoContext(ctx, message, append(attrs,
		deployment.MetricService, h.Table, deployment.MetricDimension, string(h.function),
		slog.Group("_aws", "Timestamp", time.Now().UnixMilli(), "CloudWatchMetrics", jsontext.Value(directive)))...)
}
