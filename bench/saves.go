package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9/logging"

	"github.com/umpire/umpire/bench/internal/market"
)

func init() {
	register("saves", "bots trade coins on three servers, through kills, a freeze and restarts of Postgres", runSaves)
}

func runSaves(args []string) error {
	if market.IsNode() {
		logging.Disable() // go-redis would report the freeze
		return market.Serve()
	}
	flags, o := flag.NewFlagSet("saves", flag.ExitOnError), market.Options{Log: os.Stderr}
	flaws := slices.Sorted(maps.Keys(market.Flaws))
	flags.Uint64Var(&o.Seed, "seed", 1, "chooses the order of the faults and the trades")
	flags.IntVar(&o.Players, "players", 1000, "how many bots trade")
	flags.IntVar(&o.Rounds, "rounds", 1, "how often each fault happens")
	flags.DurationVar(&o.Calm, "calm", 5*time.Second, "how long all trade before each fault")
	flags.StringVar(&o.Flaw, "flaw", "", fmt.Sprint("breaks the store on purpose, to show that the checks fail: one of ", flaws))
	_ = flags.Parse(args) // it exits on an error
	if o.Players < 10 || o.Rounds < 0 || o.Flaw != "" && market.Flaws[o.Flaw] == nil || flags.NArg() > 0 {
		return fmt.Errorf("give only flags, with at least 10 players, no negative rounds, and a flaw among %v", flaws)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	result, err := market.Run(ctx, o)
	if err != nil {
		return err
	}
	if result.TickP99 >= 16 {
		err = errors.New("tick_p99_ms is not under 16")
	}
	return errors.Join(printJSON(result), result.Err(), err)
}
