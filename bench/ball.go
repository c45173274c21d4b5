package main

import (
	"errors"
	"flag"
	"time"

	"github.com/umpire/umpire/bench/internal/ball"
	"github.com/umpire/umpire/gametest"
)

func init() { register("ball", "how a ball that four karts share looks to their drivers", runBall) }

func runBall(args []string) error {
	flags := flag.NewFlagSet("ball", flag.ExitOnError)
	name := flags.String("link", "broadband", "broadband, wifi, mobile or a trace file")
	seed := flags.Uint64("seed", 1, "of the links and the kick-offs")
	seconds := flags.Int("seconds", 600, "of simulated play")
	unpredicted := flags.Bool("unpredicted", false, "draw the ball as any other entity is, for comparison")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *seconds < 1 || flags.NArg() > 0 {
		return errors.New("-seconds must be at least 1, and there are no other arguments than the flags")
	}
	link, err := gametest.LoadLink(*name)
	if err != nil {
		return err
	}
	result := ball.Measure(nil, ball.Options{Link: link, Seed: *seed, Length: time.Duration(*seconds) * time.Second, Unpredicted: *unpredicted})
	result.Link = *name
	return printJSON(result)
}
