// Command umpire makes, develops and load-tests Umpire games. See docs/cli.md, or run `umpire help`.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/internal/wire"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := rootCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "umpire:", err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	info, _ := debug.ReadBuildInfo() // every module's binary has it
	root := &cobra.Command{
		Use:           "umpire",
		Short:         "Make, develop and load-test multiplayer browser games",
		Example:       "  umpire new mygame\n  cd mygame\n  umpire dev",
		Version:       fmt.Sprintf("%s, protocol %d", info.Main.Version, wire.Version),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(newCommand(), genCommand(), devCommand(), loadCommand(), levelCommand(), replayCommand(), inspectCommand())
	return root
}

// oneArgument requires exactly one argument that is not blank.
func oneArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 {
			return fmt.Errorf("%s takes one argument and got %q: put quotes around one that has spaces", cmd.Name(), args)
		}
		if len(args) == 0 || strings.TrimSpace(args[0]) == "" {
			return fmt.Errorf("name %s, as in: %s", what, strings.TrimSpace(strings.Split(cmd.Example, "\n")[0]))
		}
		return nil
	}
}

// gameArguments splits "[DIR] [-- ARGS]".
func gameArguments(cmd *cobra.Command, args []string) (dir string, rest []string, err error) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, rest = args[:dash], args[dash:]
	}
	switch len(args) {
	case 0:
		return ".", rest, nil
	case 1:
		return tidyPath(args[0]), rest, nil
	}
	return "", nil, fmt.Errorf("%s takes one directory and got %q: the game's own arguments go after --", cmd.Name(), args)
}

// tidyPath drops stray spaces, and expands a ~ that the shell left, as in --local=~/umpire.
func tidyPath(path string) string {
	path = filepath.Clean(strings.TrimSpace(path))
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(path)+"/", "~/") {
		return filepath.Join(home, path[1:])
	}
	return path
}

func completeDirectory(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// complete offers a flag's values to the shell.
func complete(cmd *cobra.Command, flag string, offer cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, offer))
}
