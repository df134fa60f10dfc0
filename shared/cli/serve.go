package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"snip/shared/host/server"
)

type serveCmd struct {
	Config server.Config `embed:""`
}

func (cmd *serveCmd) Run(ctx context.Context, app *App) error {
	if app.Server != "" || app.Key != "" {
		return errors.New("--server and --key are for clients; serve has --base-url and --admin-key")
	}
	return server.Run(ctx, cmd.Config, os.Stdout, os.Stderr)
}

// serveVariables gives each flag of serve a SNIP_ variable. Other commands' flags
// get none, so that a stray SNIP_URL or SNIP_VERSION cannot change what they do.
func serveVariables(parser *kong.Kong) error {
	for _, command := range parser.Model.Children {
		if command.Name != "serve" {
			continue
		}
		for _, flag := range command.Flags {
			flag.Envs = []string{"SNIP_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))}
			flag.Tag.Envs = flag.Envs
		}
	}
	return nil
}
