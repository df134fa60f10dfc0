package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
)

type loginCmd struct {
	Address string `arg:"" optional:"" name:"url" help:"The server. The key comes from --key, the terminal or standard input; leave it empty to stay anonymous."`
}

func (l *loginCmd) Run(ctx context.Context, app *App) error {
	app.Server = cmp.Or(l.Address, app.Server)
	origin, err := app.origin()
	if err != nil {
		return err
	}
	key, err := app.givenKey(origin)
	if key == "" && err == nil {
		key, err = readKey(ctx, origin)
	}
	if err != nil {
		return err
	}
	c := app.client(origin, key)
	if key == "" { // a key saved earlier may be the only copy
		if c, err = app.connectTo(origin); err != nil {
			return err
		}
	}
	me, err := c.Me(ctx)
	if err != nil {
		return err
	}
	if key != "" {
		if err := app.state.save(keyFile(origin), key); err != nil {
			return err
		}
	}
	if err := app.state.save(lastServerFile, origin); err != nil {
		return err
	}
	if me.User == "" {
		return app.Print(me, fmt.Sprintf("Using %s anonymously.", origin))
	}
	return app.Print(me, fmt.Sprintf("Logged in to %s as %s (%s).", origin, me.User, me.Tier))
}

func readKey(ctx context.Context, origin string) (key string, err error) {
	if isTerminal(os.Stdin) {
		key, err = askSecret(ctx, fmt.Sprintf("Key for %s (empty for none): ", origin))
	} else {
		key, err = firstLine(ctx, os.Stdin)
	}
	return strings.TrimSpace(key), err
}

func firstLine(ctx context.Context, r io.Reader) (string, error) {
	return await(ctx, func() (string, error) {
		lines := bufio.NewScanner(r)
		lines.Scan()
		return lines.Text(), lines.Err()
	})
}

type logoutCmd struct{}

func (logoutCmd) Run(app *App) error {
	origin, err := app.origin()
	if err != nil {
		return err
	}
	return app.state.remove(keyFile(origin))
}
