package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"
)

func printHelp(command *kong.Context) error {
	_, err := command.Parse([]string{"--help"})
	return err
}

// commandSynonyms are what people try for commands that are named otherwise.
var commandSynonyms = map[string]string{
	"list": "ls", "delete": "rm", "del": "rm", "remove": "rm", "cat": "get", "download": "get", "stats": "visits",
	"upload": "create", "put": "create", "shorten": "create", "paste": "create", "help": "--help", "version": "--version",
}

// unknownArgument explains a word that is no file. It may be a mistyped command, or a URL without its scheme.
func unknownArgument(command *kong.Context, argument string) error {
	if host, _, nested := strings.Cut(argument, "/"); strings.HasPrefix(host, "www.") || nested && strings.Contains(strings.Trim(host, "."), ".") {
		return fmt.Errorf("there is no file %q; to shorten a URL, give its scheme: https://%[1]s", argument)
	}
	meant, nearest := commandSynonyms[argument], 3
	if meant == "" {
		for _, child := range command.Model.Children {
			if distance := levenshtein.ComputeDistance(strings.ToLower(argument), child.Name); distance < min(nearest, len(child.Name)) {
				meant, nearest = child.Name, distance
			}
		}
	}
	if meant != "" {
		return fmt.Errorf("there is no file or command %q; did you mean \"snip %s\"?", argument, meant)
	}
	return fmt.Errorf("there is no file or command %q, and a URL needs its scheme; see \"snip --help\"", argument)
}

// offerCompletions responds, and exits, if a shell is asking how to complete a line.
func offerCompletions(parser *kong.Kong) {
	if os.Getenv("COMP_LINE") == "" {
		return
	}
	tree, err := kongplete.Command(parser, kongplete.WithPredictor("file", complete.PredictFiles("*")))
	parser.FatalIfErrorf(err)
	// With no command named, the line is that of create.
	create := tree.Sub["create"]
	tree.Flags, tree.Args = create.GlobalFlags, complete.PredictFiles("*")
	complete.New(parser.Model.Name, tree).Complete()
	parser.Exit(0)
}

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

var completionScripts = map[string]string{
	"bash": "complete -o filenames -C snip snip\n",
	"zsh":  "autoload -U +X bashcompinit && bashcompinit\ncomplete -C snip snip\n",
	"fish": "complete -c snip -f -a '(env COMP_LINE=(commandline -cp) snip)'\n",
}

func (cmd *completionCmd) Run(app *App) error {
	_, err := fmt.Fprint(app.Stdout, completionScripts[cmd.Shell])
	return err
}
