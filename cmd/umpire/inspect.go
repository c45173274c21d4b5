package main

import (
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/internal/inspector"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/review"
)

func inspectCommand() *cobra.Command {
	var addr string
	cmd := &cobra.Command{
		Use:   "inspect FILE|DIR",
		Short: "Open a recording in the inspector",
		Long: `Open a recording, or a directory of them, in the inspector: its refusals on a time bar, and for each
what the player claimed, what was allowed and what they saw. It needs none of the game's code, and changes no file.

An address that other machines can reach needs a token in UMPIRE_INSPECT_TOKEN.`,
		Example: "  umpire inspect match" + recording.Extension + "\n  umpire inspect data/recordings",
		Args:    oneArgument("a recording, or a directory of them"),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := tidyPath(args[0])
			if err := checkRecordings(path); err != nil {
				return err
			}
			in, err := inspector.Listen(addr, os.Getenv("UMPIRE_INSPECT_TOKEN"), nil, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
			if err != nil {
				return fmt.Errorf("cannot listen on %q (--addr and UMPIRE_INSPECT_TOKEN): %w", addr, err)
			}
			library := review.New(review.Path(path))
			defer library.Close()
			in.ShowRecordings(library.Handler())
			fmt.Fprintln(cmd.OutOrStdout(), "Inspector at "+in.URL())
			in.ServeRecordings(cmd.Context())
			return nil
		},
	}
	cmd.Flags().StringVar(&addr, "addr", "127.0.0.1:0", "the `address` to listen on; port 0 picks one")
	return cmd
}

func checkRecordings(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.IsDir() {
		if len(review.Path(path).List()) == 0 {
			return fmt.Errorf("%s has no file whose name ends in %s", path, recording.Extension)
		}
		return nil
	}
	file, err := recording.OpenFile(path)
	if err != nil {
		return err
	}
	return file.Close()
}
