package main

import (
	"errors"
	"flag"
	"os"
	"time"

	"github.com/umpire/umpire/bench/internal/load"
	"github.com/umpire/umpire/bench/internal/replays"
)

func init() { register("replay", "matches of paint, recorded and run again", runReplay) }

func runReplay(args []string) error {
	flags := flag.NewFlagSet("replay", flag.ExitOnError)
	o := replays.Options{Report: os.Stderr, CPUTime: load.CPUTime}
	flags.Uint64Var(&o.Seed, "seed", 1, "of the matches, their links and their troubles")
	flags.IntVar(&o.Matches, "matches", 100, "to record")
	flags.DurationVar(&o.Length, "length", replays.WholeMatch, "of each match, in simulated time")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if o.Matches < 1 || o.Length < time.Second || flags.NArg() > 0 {
		return errors.New("-matches must be at least 1, -length at least 1s, and there are no other arguments than the flags")
	}
	result, err := replays.Run(o)
	if err != nil {
		return err
	}
	return printJSON(result)
}
