package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"snip/shared/client"
	"snip/shared/format/apitypes"
	"snip/shared/service/blocklist"
)

// blockBatchBytes is about how much of a list goes in one request.
const blockBatchBytes = 1 << 20

type blockCmd struct {
	Add    addBlockCmd    `cmd:"" default:"withargs" help:"Block domains, with their subdomains, or addresses and CIDR ranges."`
	List   listBlocksCmd  `cmd:"" aliases:"ls" help:"List what is blocked."`
	Remove removeBlockCmd `cmd:"" aliases:"rm" help:"Lift blocks."`
}

// blockInput is the entries that a command is to block or unblock.
type blockInput struct {
	Entries []string `arg:"" optional:"" name:"domain-or-address" help:"Or - to read a list from standard input."`
	File    string   `short:"f" placeholder:"FILE" help:"A list of entries, or a hosts file."`
}

func (in *blockInput) Validate() error {
	if slices.Equal(in.Entries, []string{stdinArgument}) && in.File == "" {
		in.Entries, in.File = nil, stdinArgument
	}
	if (len(in.Entries) == 0) == (in.File == "") {
		return errors.New("give domains or addresses, or else a list of them with --file")
	}
	return nil
}

type addBlockCmd struct{ blockInput }

func (b *addBlockCmd) Run(ctx context.Context, app *App, c *client.Client, command *kong.Context) error {
	if b.File != "" {
		return b.sendList(ctx, app, c.BlockAll, "%d blocked, %d already blocked, %d refused")
	}
	if first := b.Entries[0]; !strings.ContainsAny(first, ".:") && !slices.Contains(command.Args, "add") {
		return fmt.Errorf(`%q is not add, list or remove; to block a top-level domain, write "snip block add %[1]s"`, first)
	}
	var entries []string
	for _, argument := range b.Entries {
		if strings.Contains(argument, "/") { // a URL's path may have commas
			entries = append(entries, argument)
		} else {
			entries = append(entries, strings.Split(strings.Trim(argument, ","), ",")...)
		}
	}
	return forEach(entries, func(entry string) error {
		block := apitypes.Block{Domain: entry}
		if _, err := blocklist.ParseRange(entry); err == nil {
			block = apitypes.Block{Address: entry}
		}
		if err := c.Block(ctx, block); err != nil {
			return err
		}
		return app.Print(block, "")
	})
}

type removeBlockCmd struct{ blockInput }

func (b *removeBlockCmd) Run(ctx context.Context, app *App, c *client.Client) error {
	if b.File != "" {
		return b.sendList(ctx, app, c.UnblockAll, "%d unblocked, %d not blocked, %d refused")
	}
	return app.removeEach(ctx, b.Entries, c.Unblock)
}

// sendList sends the file in batches of whole lines, and prints the totals in the words of summary.
func (in *blockInput) sendList(ctx context.Context, app *App, send func(context.Context, []byte) (apitypes.BlockChanges, error), summary string) error {
	f, err := openArgument(in.File)
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // It is only read.

	var total apitypes.BlockChanges
	for list := bufio.NewReader(f); ; {
		batch, err := await(ctx, func() ([]byte, error) { return readLines(list, blockBatchBytes) })
		if err != nil {
			return err
		}
		if len(batch) == 0 {
			break
		}
		changes, err := send(ctx, batch)
		if err != nil {
			return fmt.Errorf("%w; part of the list may be in, and sending it again is safe", err)
		}
		for _, reason := range changes.Reasons {
			app.Notef("%s", reason)
		}
		total.Changed += changes.Changed
		total.Unchanged += changes.Unchanged
		total.Refused += changes.Refused
		total.Reasons = append(total.Reasons, changes.Reasons...)
	}
	if err := app.Print(total, fmt.Sprintf(summary, total.Changed, total.Unchanged, total.Refused)); err != nil || total.Refused == 0 {
		return err
	}
	return errors.New("not every entry could be read; see above")
}

// readLines reads size bytes, and on to the end of that line.
func readLines(r *bufio.Reader, size int64) ([]byte, error) {
	lines, err := io.ReadAll(io.LimitReader(r, size))
	if err != nil || int64(len(lines)) < size {
		return lines, err
	}
	rest, err := r.ReadBytes('\n')
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return append(lines, rest...), err
}

type listBlocksCmd struct {
	Containing string `arg:"" optional:"" help:"List only the entries that have this in them."`
}

func (l *listBlocksCmd) Run(ctx context.Context, app *App, c *client.Client) error {
	var all apitypes.Blocks
	for page, err := range c.Blocks(ctx, l.Containing) {
		if err != nil {
			return err
		}
		all.Domains, all.Addresses = append(all.Domains, page.Domains...), append(all.Addresses, page.Addresses...)
	}
	if app.JSON {
		return app.Print(all, "")
	}
	out := bufio.NewWriter(app.Stdout)
	for _, entry := range slices.Concat(all.Domains, all.Addresses) {
		_, _ = fmt.Fprintln(out, oneLine(entry)) // Flush reports the failure
	}
	return out.Flush()
}
