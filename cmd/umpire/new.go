package main

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/cmd/umpire/internal/child"
	"github.com/umpire/umpire/cmd/umpire/internal/frontend"
	"github.com/umpire/umpire/cmd/umpire/internal/gen"
	"github.com/umpire/umpire/cmd/umpire/internal/scaffold"
	"github.com/umpire/umpire/cmd/umpire/templates"
)

func newCommand() *cobra.Command {
	var (
		options scaffold.Options
		local   string
	)
	cmd := &cobra.Command{
		Use:   "new DIR",
		Short: "Make a new game",
		Long: `Make a small, complete game in DIR, with a test and a README. It never overwrites a file.

The game requires the version of Umpire that this command was built from.`,
		Example:           "  umpire new mygame\n  umpire new mygame --template kart\n  umpire new mygame --local ~/src/umpire",
		Args:              oneArgument("a directory"),
		ValidArgsFunction: completeDirectory,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			options.Dir = tidyPath(args[0])
			if local == "" {
				options.Framework, err = scaffold.Own()
			} else {
				options.Framework, err = scaffold.Local(tidyPath(local))
			}
			if err != nil {
				return err
			}
			return makeGame(cmd, options)
		},
	}
	cmd.Flags().StringVarP(&options.Template, "template", "t", templates.Default, "the `game` to start from: "+strings.Join(templates.Names(), ", "))
	cmd.Flags().StringVar(&options.Module, "module", "", "the Go module's `path` (default example/ and the directory's name)")
	cmd.Flags().StringVar(&local, "local", "", "use the checkout of Umpire at this `path`")
	complete(cmd, "template", cobra.FixedCompletions(templates.Names(), cobra.ShellCompDirectiveNoFileComp))
	complete(cmd, "local", completeDirectory)
	return cmd
}

func makeGame(cmd *cobra.Command, options scaffold.Options) error {
	ctx, out, dir := cmd.Context(), cmd.OutOrStdout(), options.Dir
	if err := scaffold.Write(options); err != nil {
		return err
	}
	fmt.Fprintf(out, "Made %s. Fetching modules and compiling...\n", dir)
	err := child.Run(child.Command(ctx, dir, "go", "mod", "tidy"))
	if err == nil {
		_, err = gen.Run(ctx, dir, filepath.Join(dir, gen.DefaultOut), nil)
	}
	if err != nil {
		return fmt.Errorf("%w\nThe files are in %s. Once that is mended, run `go mod tidy` and `umpire gen` there", err, dir)
	}
	return printNextSteps(out, dir)
}

var needsNoQuotes = regexp.MustCompile(`^[\w./\\:][\w./\\:-]*$`)

func printNextSteps(out io.Writer, dir string) error {
	usesNode, err := frontend.Exists(dir)
	fmt.Fprint(out, "\nTo play it:\n\n")
	if !needsNoQuotes.MatchString(dir) {
		dir = "'" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
	}
	if dir != "." {
		fmt.Fprintln(out, "  cd", dir)
	}
	if usesNode {
		fmt.Fprint(out, "  npm install\n  npm run build\n")
	}
	fmt.Fprint(out, "  go run .\n\nWhile you edit, `umpire dev` rebuilds and reloads on each save.\n")
	return err
}
