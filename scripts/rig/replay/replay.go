// Package replay gives compiled functions the sample events, with nothing installed.
package replay

import (
	"context"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"snip/scripts/rig/compile"
	"snip/scripts/rig/emulator"
	"snip/shared/domain/access"
	"snip/shared/domain/settings"
	"snip/shared/host/lambda/deployment"
	"snip/shared/service/auth"
	"snip/shared/storage/kv/dynamo"
	"snip/shared/storage/region"
)

const timeout = 2 * time.Minute

// Account is a notebook for functions to call, with an admin key in it.
type Account struct {
	server   *httptest.Server
	adminKey string
	env      []string
}

// NewAccount starts an account.
func NewAccount() (a *Account, err error) {
	a = &Account{}
	config := deployment.Config{
		Settings: settings.Default(), Table: "snip", OriginSecret: "ORIGIN_SECRET",
		Regions: []deployment.Region{{Digit: 1, Name: emulator.Region, Bucket: "snip"}},
	}
	config.Settings.BaseURL = "https://snip.example.com"
	variables, err := config.Environment()
	if err != nil {
		return nil, err
	}
	a.server = httptest.NewServer(&notebook{items: map[string]tableItem{}})
	a.env = []string{
		"AWS_REGION=" + emulator.Region, "AWS_ENDPOINT_URL=" + a.server.URL,
		"AWS_ACCESS_KEY_ID=replay", "AWS_SECRET_ACCESS_KEY=" + emulator.SecretKey, deployment.EnvCallTimeout + "=30s",
	}
	for name, value := range variables {
		a.env = append(a.env, name+"="+value)
	}
	records := dynamo.New(emulator.Config(a.server.URL, emulator.Operator), config.Table, timeout)
	_, a.adminKey, err = auth.NewKeys(region.Single(records, nil)).Create(context.Background(), auth.AdminUser, access.Admin, time.Now())
	return a, err
}

// Close stops the account.
func (a *Account) Close() { a.server.Close() }

// Event returns events/<name>.json, with the account's key in it.
func (a *Account) Event(name string) (string, error) {
	root, err := compile.Root()
	if err != nil {
		return "", err
	}
	event, err := os.ReadFile(filepath.Join(root, "events", name+".json"))
	return strings.ReplaceAll(string(event), "ADMIN_KEY", a.adminKey), err
}

// Run starts a bootstrap file in the account, and gives it one event.
func (a *Account) Run(ctx context.Context, bootstrap, event string) (answer []byte, log string, err error) {
	function, err := Start(ctx, bootstrap, a.env)
	if err != nil {
		return nil, "", err
	}
	answer, err = function.Invoke([]byte(event))
	return answer, function.Stop(), err
}
