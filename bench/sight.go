package main

import (
	"errors"
	"flag"
	"os"
	"runtime/pprof"
	"time"

	sightbench "github.com/umpire/umpire/bench/internal/sight"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

func init() {
	register("sight", "how well hidden players are kept from those who cannot see them", runSight)
}

func runSight(args []string) error {
	flags := flag.NewFlagSet("sight", flag.ExitOnError)
	var o sightbench.Options
	name := flags.String("link", "broadband", "broadband, wifi, mobile or a trace file")
	flags.Uint64Var(&o.Seed, "seed", 1, "of the level, the links and the players")
	flags.IntVar(&o.Players, "players", 10, "in two teams")
	flags.IntVar(&o.Walls, "walls", 0, "that the level has at least (default ten for each player, or 400)")
	flags.BoolVar(&o.Immortal, "immortal", false, "let nobody die and respawn, so that all end up in one brawl")
	seconds := flags.Int("seconds", 0, "of simulated play (default 300 for ten players, and less for more)")
	flags.BoolVar(&o.Mesh, "mesh", false, "make the level one mesh of triangles, as a glTF model is")
	flags.BoolVar(&o.Inputs, "inputs", false, "move by inputs, and not by positions that clients send")
	flags.BoolVar(&o.Sight.Shared, "shared", false, "let teammates share their sight; hidden_share then counts what they see as leaked")
	blind := flags.Bool("no-look-ahead", false, "turn the look-ahead off, to show that the judge can fail")
	profile := flags.String("cpuprofile", "", "write a profile to a `file`")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if o.Players < 2 || o.Players > 500 || *seconds < 0 || o.Walls < 0 || o.Walls > 20_000 || flags.NArg() > 0 {
		return errors.New("-players must be from 2 to 500, -walls up to 20000, -seconds not negative, and there are no other arguments than the flags")
	}
	if *seconds == 0 {
		*seconds = max(10, min(300, 3000/o.Players))
	}
	if o.Walls == 0 {
		o.Walls = max(400, 10*o.Players)
	}
	if *blind {
		o.Sight.MaxDelay = game.None
	}
	var err error
	if o.Link, err = gametest.LoadLink(*name); err != nil {
		return err
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	o.Length = time.Duration(*seconds) * time.Second
	result := sightbench.Run(hitsHost{}, o)
	result.Link = *name
	return printJSON(result)
}
