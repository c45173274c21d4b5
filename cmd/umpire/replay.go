package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/cmd/umpire/internal/child"
	"github.com/umpire/umpire/cmd/umpire/internal/gen"
	"github.com/umpire/umpire/internal/playback"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/replay"
)

func replayCommand() *cobra.Command {
	var watch bool
	cmd := &cobra.Command{
		Use:   "replay FILE [DIR] [-- GAME ARGUMENTS]",
		Short: "Run a recorded match again, and check that it is the same",
		Long: `Run a recorded match again through the game's own code, and check by checksums that it is the same.
If it is not, name the first tick, entity and field that differ, and fail.

It builds the main package in DIR and runs it until it makes its server, which replays FILE instead of serving.

With --watch it serves the game's page on localhost instead, to show FILE in that with everything allowed.`,
		Example: "  umpire replay recordings/FILE" + recording.Extension + "\n  umpire replay match" + recording.Extension + " ./server",
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() == 0 {
				args = nil
			}
			return oneArgument("the recording's file")(cmd, args[:min(len(args), 1)])
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			file, dir, rest, err := replayArguments(cmd, args)
			if err != nil {
				return err
			}
			scratch, err := os.MkdirTemp("", "umpire-replay-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(scratch)
			binary := filepath.Join(scratch, "game.exe")
			if err := gen.Build(cmd.Context(), dir, binary); err != nil {
				return err
			}
			// A program that never makes a server would otherwise pass.
			if _, err := gen.Describe(cmd.Context(), dir, binary, rest); err != nil {
				return err
			}
			game := child.Command(cmd.Context(), dir, binary, rest...)
			game.Stdout, game.Stderr = cmd.OutOrStdout(), cmd.ErrOrStderr()
			if watch {
				return serveRecording(cmd, game, file)
			}
			game.Env = append(game.Environ(), replay.Variable+"="+file)
			err = game.Run()
			if _, failed := errors.AsType[*exec.ExitError](err); failed {
				return errors.New("the replay did not confirm the match")
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&watch, "watch", false, "show the match in the game's page")
	return cmd
}

// serveRecording runs the game as a server that shows a file, until it is interrupted.
func serveRecording(cmd *cobra.Command, game *exec.Cmd, file string) error {
	local := playback.Local{ID: recording.NewID(), Path: file}
	showing, err := local.Open()
	if err != nil {
		return err
	}
	_ = showing.Close() // it was only read
	fmt.Fprintf(cmd.OutOrStdout(), "The page's address needs ?replay=%s\n", local.ID)
	game.Env = append(game.Environ(), playback.Variable+"="+local.ID+" "+local.Path)
	if err := game.Run(); cmd.Context().Err() == nil {
		return err
	}
	return nil
}

// replayArguments splits "FILE [DIR] [-- ARGS]", and checks the file before anything is built.
func replayArguments(cmd *cobra.Command, args []string) (file, dir string, rest []string, err error) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, rest = args[:dash], args[dash:]
	}
	if len(args) > 2 {
		return "", "", nil, fmt.Errorf("replay takes one file and one directory, and got %s: the game's own arguments go after --", strings.Join(args, ", "))
	}
	dir = "."
	if len(args) == 2 {
		dir = tidyPath(args[1])
	}
	file, err = filepath.Abs(tidyPath(args[0]))
	if err != nil {
		return "", "", nil, err
	}
	opened, err := recording.OpenFile(file)
	if err != nil {
		return "", "", nil, err
	}
	return file, dir, rest, opened.Close()
}
