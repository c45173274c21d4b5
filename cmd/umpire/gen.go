package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/cmd/umpire/internal/gen"
)

func genCommand() *cobra.Command {
	var out string
	var check bool
	cmd := &cobra.Command{
		Use:   "gen [DIR] [-- GAME ARGUMENTS]",
		Short: "Write a game's TypeScript types and the matching SDK",
		Long: `Write a typed module for each of the game's room types, the SDK that the game was built with,
and the steps that the page runs, as WebAssembly.

It builds the main package in DIR and runs it until it makes its server. It needs no Node,
and changes no file that it did not generate.`,
		Example:           "  umpire gen\n  umpire gen --check\n  umpire gen ./server --out client/src/gen",
		ValidArgsFunction: completeDirectory,
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, rest, err := gameArguments(cmd, args)
			if err != nil {
				return err
			}
			if check {
				return gen.Check(cmd.Context(), dir, outDirectory(dir, out), rest)
			}
			modules, err := gen.Run(cmd.Context(), dir, outDirectory(dir, out), rest)
			if err != nil {
				return err
			}
			for _, module := range modules {
				fmt.Fprintln(cmd.OutOrStdout(), "Wrote", module)
			}
			return nil
		},
	}
	addOutFlag(cmd, &out)
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and fail if a generated file is stale or missing")
	return cmd
}

func addOutFlag(cmd *cobra.Command, out *string) {
	cmd.Flags().StringVarP(out, "out", "o", "", "the `directory` for the typed client (default DIR/"+gen.DefaultOut+")")
	complete(cmd, "out", completeDirectory)
}

func outDirectory(dir, flag string) string {
	if flag == "" {
		return filepath.Join(dir, gen.DefaultOut)
	}
	return tidyPath(flag)
}
