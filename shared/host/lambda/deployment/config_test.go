package deployment_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"snip/shared/domain/settings"
	"snip/shared/host/lambda/deployment"
)

func environment(t *testing.T) (deployment.Config, map[string]string) {
	t.Helper()
	europe := deployment.Region{Digit: 2, Name: "eu-west-1", Bucket: "b.2"}
	config := deployment.Config{
		Settings: settings.Default(), Table: "items", QueueURL: "https://queue", OriginSecret: "secret",
		Regions: []deployment.Region{{Digit: 1, Name: "us-east-1", Bucket: "b-1"}, europe}, Local: europe, CallTimeout: time.Second,
	}
	config.Settings.BaseURL = "https://snip.example.com"
	config.Settings.Schemes = []string{"ssh"}
	config.Settings.Anonymous.Largest = 1234567
	env, err := config.Environment()
	require.NoError(t, err)
	env["AWS_REGION"] = "eu-west-1"
	return config, env
}

func TestConfigSurvivesTheEnvironment(t *testing.T) {
	want, env := environment(t)
	got, err := deployment.Read(func(name string) string { return env[name] })
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestReadNamesTheVariableAtFault(t *testing.T) {
	for _, bad := range [][2]string{
		{deployment.EnvTable, ""},
		{deployment.EnvSettings, "{"},
		{deployment.EnvRegions, "1=us-east-1/b"},
		{deployment.EnvRegions, "2=eu-west-1/b"},
		{deployment.EnvRegions, "1=eu-west-1"},
	} {
		_, env := environment(t)
		env[bad[0]] = bad[1]
		_, err := deployment.Read(func(name string) string { return env[name] })
		require.ErrorContains(t, err, bad[0])
	}
}
