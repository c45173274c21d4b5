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
	players := flags.Int("players", 10_000, "how many search at once; each takes a file descriptor")
	seed := flags.Uint64("seed", 1, "chooses their parties, ratings and regions")
	saves := flags.Bool("saves", false, "keeps their ratings in Postgres, so that each move hands over a save")
	_ = flags.Parse(args) // it exits on an error
	if *players < queueing.MinPlayers || *players > queueing.MaxPlayers || flags.NArg() > 0 {
		return fmt.Errorf("give only -seed, -saves, and -players from %d to %d", queueing.MinPlayers, queueing.MaxPlayers)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	result, err := queueing.Run(ctx, *players, *seed, *saves, "queue")
	if err != nil {
		return err
	}
	return errors.Join(printJSON(result), result.Err())
}
