package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/umpire/umpire/bench/internal/rolling"
	"github.com/umpire/umpire/internal/loopback"
)

func init() {
	register("deploy", "three servers restart in turn under playing bots, while one is killed and Redis is cut", runDeploy)
}

func runDeploy(args []string) error {
	if loopback.IsNode() {
		return rolling.Serve(args[0], args[1])
	}
	flags := flag.NewFlagSet("deploy", flag.ExitOnError)
	var c rolling.Config
	flags.IntVar(&c.Bots, "bots", 600, "how many play")
	flags.Uint64Var(&c.Seed, "seed", 1, "chooses the order of the restarts, and when and whom the faults hit")
	flags.StringVar(&c.Flaw, "flaw", "", fmt.Sprintf("breaks the game, to show that the figures can fail: one of %q", rolling.Flaws))
	_ = flags.Parse(args) // it exits on an error
	if c.Bots < rolling.MinBots || c.Bots > rolling.MaxBots || flags.NArg() > 0 || c.Flaw != "" && !slices.Contains(rolling.Flaws, c.Flaw) {
		return fmt.Errorf("give only -seed, -bots from %d to %d, and a -flaw of %q", rolling.MinBots, rolling.MaxBots, rolling.Flaws)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	result, err := rolling.Run(ctx, c, "deploy")
	if err != nil {
		return err
	}
	return errors.Join(printJSON(result), result.Err())
}
