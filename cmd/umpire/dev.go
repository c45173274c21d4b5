package main

import (
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/cmd/umpire/internal/dev"
	"github.com/umpire/umpire/internal/link"
)

func devCommand() *cobra.Command {
	var (
		options       dev.Options
		out, linkName string
	)
	cmd := &cobra.Command{
		Use:   "dev [DIR] [-- GAME ARGUMENTS]",
		Short: "Run a game, and rebuild and reload it on each save",
		Long: `Run the game in DIR, with the inspector on. On each save it writes the typed client, runs
package.json's build script if there is one, rebuilds, restarts and reloads open pages.
Errors show in the page and here.

The game must take a flag -addr, which says where to listen.`,
		Example:           "  umpire dev\n  umpire dev --link mobile\n  umpire dev ./server --addr :8080 -- -round 30s",
		ValidArgsFunction: completeDirectory,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if options.Dir, options.Args, err = gameArguments(cmd, args); err != nil {
				return err
			}
			// A game that has never had a generated client is not given one unasked.
			if _, err := os.Stat(outDirectory(options.Dir, out)); err == nil || out != "" {
				options.Out = outDirectory(options.Dir, out)
			}
			if linkName != "" {
				if options.Link, err = link.Load(tidyPath(linkName)); err != nil {
					return err
				}
			}
			options.Terminal = cmd.OutOrStdout()
			return dev.Run(cmd.Context(), options)
		},
	}
	cmd.Flags().StringVar(&options.Addr, "addr", "localhost:8080", "the `address` to play at; :8080 lets other machines join")
	cmd.Flags().StringVar(&options.Inspect, "inspect", "localhost:0", "the inspector's `address`; port 0 picks a free one")
	cmd.Flags().StringVar(&linkName, "link", "", "play over a simulated `network`: broadband, wifi, mobile or a trace file")
	addOutFlag(cmd, &out)
	complete(cmd, "link", cobra.FixedCompletions(slices.Sorted(maps.Keys(link.Profiles)), cobra.ShellCompDirectiveDefault))
	return cmd
}
