package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/umpire/umpire/bench/internal/queueing"
	"github.com/umpire/umpire/internal/loopback"
)

func init() {
	register("queue", "players and parties search for matches on three servers, and one is killed", runQueue)
}

func runQueue(args []string) error {
	if loopback.IsNode() {
		number, err := strconv.Atoi(args[0])
		if err != nil {
			return err
		}
		return queueing.Serve(number, args[1])
	}
	flags := flag.NewFlagSet("queue", flag.ExitOnError)
	var c queueing.Config
	flags.IntVar(&c.Players, "players", 10_000, "how many play a match")
	flags.IntVar(&c.AtOnce, "at-once", 3000, "how many are connected at once; the bots and the servers share this machine")
	flags.Uint64Var(&c.Seed, "seed", 1, "chooses their parties, ratings and regions")
	flags.BoolVar(&c.Saves, "saves", false, "keeps their ratings in Postgres, so that each move hands over a save")
	_ = flags.Parse(args) // it exits on an error
	if min(c.Players, c.AtOnce) < queueing.MinPlayers || max(c.Players, c.AtOnce) > queueing.MaxPlayers || flags.NArg() > 0 {
		return fmt.Errorf("give only -seed, -saves, and -players and -at-once from %d to %d", queueing.MinPlayers, queueing.MaxPlayers)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	result, err := queueing.Run(ctx, c, "queue")
	if err != nil {
		return err
	}
	return errors.Join(printJSON(result), result.Err())
}
