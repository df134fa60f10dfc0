package infra

import (
	"maps"
	"slices"
	"strings"

	cloudwatch "github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/aws-cdk-go/awscdk/v2/interfaces/interfacesawscloudwatch"
	"github.com/aws/constructs-go/constructs/v10"

	"snip/shared/host/lambda/deployment"
	"snip/shared/http/route"
)

func newDashboard(scope constructs.Construct, watched Monitored, alarms []interfacesawscloudwatch.IAlarmRef, props Props) {
	graph := func(title string, metrics ...cloudwatch.IMetric) cloudwatch.IWidget {
		return cloudwatch.NewGraphWidget(&cloudwatch.GraphWidgetProps{Title: &title, Left: &metrics, Width: new(8.0)})
	}
	byFunction := func(title, metric, statistic string) cloudwatch.IWidget {
		var metrics []cloudwatch.IMetric
		for _, name := range routedFunctions() {
			metrics = append(metrics, customMetric(props, name, metric, statistic))
		}
		return graph(title, metrics...)
	}
	var ages, jobs, failures []cloudwatch.IMetric
	for _, q := range watched.Queues {
		ages = append(ages, q.Queue.MetricApproximateAgeOfOldestMessage(&cloudwatch.MetricOptions{Label: &q.Name}))
	}
	for _, name := range watched.jobs() {
		jobs = append(jobs, watched.Functions[name].MetricDuration(&cloudwatch.MetricOptions{Label: new(string(name)), Statistic: new("Maximum")}))
		if name != deployment.Sweep {
			failures = append(failures, customMetric(props, name, deployment.MetricFailedMessages, "Sum"))
		}
	}
	api := watched.Gateway.API
	cloudwatch.NewDashboard(scope, new("Dashboard"), &cloudwatch.DashboardProps{
		DashboardName: new(props.Name + "-" + regionOf(scope)),
		Widgets: &[]*[]cloudwatch.IWidget{
			{cloudwatch.NewAlarmStatusWidget(&cloudwatch.AlarmStatusWidgetProps{Title: new("Alarms"), Alarms: &alarms, Width: new(24.0)})},
			{
				byFunction("Requests that missed the CDN", deployment.MetricLatency, "SampleCount"),
				byFunction("Latency, p99 (ms)", deployment.MetricLatency, "p99"),
				byFunction("Server errors", deployment.MetricServerErrors, "Sum"),
			},
			{
				byFunction("Refused for their rate", deployment.MetricRateLimited, "Sum"),
				graph("Gateway errors", api.MetricClientError(statistic("Sum")), api.MetricServerError(statistic("Sum"))),
				graph("Table units", tableMetric(props, "ConsumedReadCapacityUnits"), tableMetric(props, "ConsumedWriteCapacityUnits")),
			},
			{
				graph("Oldest queued event (s)", ages...),
				graph("Longest job (ms)", jobs...),
				graph("Sweeps finished", customMetric(props, deployment.Sweep, deployment.MetricSweepsFinished, "Sum")),
				graph("Queued events that failed", failures...),
			},
		},
	})
}

// customMetric is one that a function writes to its log.
func customMetric(props Props, function route.Function, name, statistic string) cloudwatch.Metric {
	return cloudwatch.NewMetric(&cloudwatch.MetricProps{
		Namespace:     new(deployment.MetricNamespace),
		MetricName:    &name,
		DimensionsMap: &map[string]*string{deployment.MetricService: &props.Name, deployment.MetricDimension: new(string(function))},
		Statistic:     &statistic,
		Label:         new(string(function)),
	})
}

// tableMetric is one of the local replica's.
func tableMetric(props Props, name string) cloudwatch.Metric {
	return cloudwatch.NewMetric(&cloudwatch.MetricProps{
		Namespace:     new("AWS/DynamoDB"),
		MetricName:    &name,
		DimensionsMap: &map[string]*string{"TableName": &props.Name},
		Statistic:     new("Sum"),
	})
}

func statistic(name string) *cloudwatch.MetricOptions {
	return &cloudwatch.MetricOptions{Statistic: &name}
}

func sum(metrics map[string]cloudwatch.IMetric) cloudwatch.IMetric {
	return expression("SUM(["+strings.Join(slices.Sorted(maps.Keys(metrics)), ", ")+"])", metrics)
}

func expression(formula string, metrics map[string]cloudwatch.IMetric) cloudwatch.IMetric {
	return cloudwatch.NewMathExpression(&cloudwatch.MathExpressionProps{Expression: &formula, UsingMetrics: &metrics})
}
