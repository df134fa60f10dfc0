package infra

import (
	"net/netip"
	"testing"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/settings"
)

func propsFrom(context string) (Props, error) {
	props, err := PropsFromContext(decode[map[string]any]([]byte(context)), "eu-west-1")
	if err != nil {
		return props, err
	}
	return props, props.Check()
}

func TestNoContextGivesTheDefaults(t *testing.T) {
	props, err := propsFrom(`{"@aws-cdk/core:checkSecretUsage": true, "acknowledged-issue-numbers": [1]}`)
	require.NoError(t, err)
	require.Equal(t, DefaultProps("eu-west-1"), props)
	require.Equal(t, settings.Default(), props.Settings)
}

func TestContextIsReadAsTypedOrAsJSON(t *testing.T) {
	want := DefaultProps("us-east-1", "eu-west-1")
	want.Domain, want.HostedZoneID = "snip.example.com", "Z123"
	want.NoAnonymous, want.LinkCacheLife, want.Anonymous.Largest = true, 5*time.Minute, 5<<20
	want.BlockedAddresses = []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24"), netip.MustParsePrefix("2001:db8::/32")}
	const both = `{"snip:domain": "snip.example.com", "snip:hosted-zone-id": "Z123", "snip:link-cache-life": "5m",`
	for _, context := range []string{
		both + `"snip:regions": "us-east-1,eu-west-1", "snip:no-anonymous": "true", "snip:anonymous-largest": "5MiB",
			"snip:blocked-addresses": "192.0.2.0/24,2001:db8::/32", "snip:localstack": "false"}`,
		both + `"snip:regions": ["us-east-1", "eu-west-1"], "snip:no-anonymous": true, "snip:anonymous-largest": 5242880,
			"snip:blocked-addresses": ["192.0.2.0/24", "2001:db8::/32"], "snip:localstack": false}`,
	} {
		props, err := propsFrom(context)
		require.NoError(t, err)
		require.Equal(t, want, props)
	}
}

func TestWrongPropsNameTheCause(t *testing.T) {
	for context, cause := range map[string]string{
		`"snip:no-anonymus": true`:                             `unknown context key snip:no-anonymus, did you mean "snip:no-anonymous"?`,
		`"no-anonymous": true`:                                 "must be written snip:no-anonymous",
		`"snip:no-anonymous": "maybe"`:                         "snip:no-anonymous",
		`"snip:anonymous-largest": "big"`:                      "not a size",
		`"snip:link-cache-life": "2h"`:                         "between 0 and 1h",
		`"snip:name": "My Snip"`:                               "lower-case",
		`"snip:name": "aws-links"`:                             "cannot begin with aws",
		`"snip:regions": "eu-west-9"`:                          "not a commercial AWS region",
		`"snip:regions": "cn-north-1"`:                         "not a commercial AWS region",
		`"snip:regions": "us-east-1,us-east-1"`:                "named twice",
		`"snip:regions": "us-east-1,eu-west-1"`:                "need a domain",
		`"snip:domain": "snip.example.com"`:                    "set together",
		`"snip:domain": "https://snip.example.com"`:            "must be a host name",
		`"snip:hosted-zone-id": "example.com"`:                 "must be an id",
		`"snip:base-url": "https://snip.example.com"`:          "set domain",
		`"snip:kms-keys": "alias/snip"`:                        "not the ARN of a KMS key",
		`"snip:kms-keys": "` + keyARN("us-east-1") + `"`:       "no key in eu-west-1",
		`"snip:backup-days": 36`:                               "between 1 and 35",
		`"snip:premium-rate": 5000`:                            "the firewall would reject",
		`"snip:blocked-addresses": "192.0.2.1"`:                "snip:blocked-addresses",
		`"snip:blocked-addresses": "0.0.0.0/0"`:                "WAF does not take",
		`"snip:alarm-email": "Ops <ops@example.com>"`:          "not a plain e-mail address",
		`"snip:monthly-budget": 100`:                           "needs alarm-email",
		`"snip:architecture": "x86"`:                           "arm64 or amd64",
		`"snip:localstack": true`:                              "needs base-url",
		`"snip:localstack": true, "snip:domain": "a.test.com"`: "no domain",
	} {
		_, err := propsFrom("{" + context + "}")
		require.ErrorContains(t, err, cause, context)
	}
}

func TestServiceRejectsAnUnsuitableStack(t *testing.T) {
	stack := awscdk.NewStack(awscdk.NewApp(&awscdk.AppProps{Outdir: new(t.TempDir())}), new("Theirs"), nil)
	props := DefaultProps("eu-west-1")
	_, err := NewService(stack, "Snip", props)
	require.ErrorContains(t, err, "BuildFunctions")

	props.Bootstraps = scratch
	_, err = NewService(stack, "Snip", props)
	require.ErrorContains(t, err, "must name one of the regions [eu-west-1]")
}
