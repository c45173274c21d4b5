package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/cmd/umpire/internal/load"
)

func loadCommand() *cobra.Command {
	var (
		options load.Options
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "load URL",
		Short: "Drive bots at a server, and measure it",
		Long: `Join bots to an Umpire server of your own, and report latency, bytes and errors.

The bots need none of the game's code. They run loops with what they may move, and send
random inputs for what they drive. The exit status is 1 if any is refused or dropped.`,
		Example:           "  umpire load localhost:8080\n  umpire load http://localhost:8080/umpire --bots 200 --duration 1m --json",
		Args:              oneArgument("a server"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("invite") && options.Join.Invite == "" {
				return errors.New("--invite is empty: give a code, or leave it out to join public rooms")
			}
			options.URL = args[0]
			report, err := load.Run(cmd.Context(), options, func(r load.Report) { fmt.Fprintln(cmd.ErrOrStderr(), r.Line()) })
			if err != nil {
				return err
			}
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(report)
			} else {
				_, err = fmt.Fprint(cmd.OutOrStdout(), "\n", report.Summary())
			}
			if report.Failed() > 0 {
				return fmt.Errorf("%d of %d bots were refused or dropped", report.Failed(), report.Bots)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.IntVarP(&options.Bots, "bots", "n", 20, fmt.Sprintf("how many bots, up to %d", load.MaxBots))
	flags.DurationVarP(&options.Duration, "duration", "d", 10*time.Second, "how long to play once all have joined, up to 1h")
	flags.Float64Var(&options.Rate, "rate", 100, "joins a second")
	flags.Float64Var(&options.Speed, "speed", 3, "how fast bots move, in m/s; with 0 they send no move or input")
	flags.StringVar(&options.Join.Type, "type", "", "the room type, if the server has several")
	flags.StringVar(&options.Join.Invite, "invite", "", "join the room with this invite `code`")
	flags.StringVar(&options.Join.Token, "token", "", "for the server's auth hook")
	flags.StringToStringVar(&options.Join.Options, "option", nil, "a join option for the game, as `key=value`")
	flags.BoolVar(&asJSON, "json", false, "print the summary as JSON")
	return cmd
}
