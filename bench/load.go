package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"time"

	"github.com/umpire/umpire/bench/internal/load"
	"github.com/umpire/umpire/bench/internal/workload"
)

// mostPlayers keeps world within the ports and descriptors of one machine.
const mostPlayers = 10_000

// standardLoad is the Colyseus harness's timing.
var standardLoad = load.Options{Warmup: 4 * time.Second, Duration: 10 * time.Second}

func init() {
	for summary, w := range map[string]workload.Workload{
		"100 players in one room, over sockets":             workload.Arena,
		"5,000 entities that 8 clients watch, over sockets": workload.Swarm,
		"50 rooms of 8 players, over sockets":               workload.Rooms,
	} {
		register(w.Name, summary, func(args []string) error {
			o, err := loadOptions(flag.NewFlagSet(w.Name, flag.ExitOnError), args)
			if err != nil {
				return err
			}
			return runLoad(w, o)
		})
	}
	register("world", "one map that grows with -players, with interest by distance", func(args []string) error {
		flags := flag.NewFlagSet("world", flag.ExitOnError)
		players := flags.Int("players", 100, "players in the room; the server moves ten entities for each")
		o, err := loadOptions(flags, args)
		if err != nil {
			return err
		}
		if *players < 2 || *players > mostPlayers {
			return fmt.Errorf("-players is %d: give a number from 2 to %d", *players, mostPlayers)
		}
		return runLoad(workload.World(*players), o)
	})
}

func loadOptions(flags *flag.FlagSet, args []string) (o load.Options, err error) {
	flags.DurationVar(&o.Warmup, "warmup", standardLoad.Warmup, "time between the last join and measuring")
	flags.DurationVar(&o.Duration, "duration", standardLoad.Duration, "time to measure")
	flags.StringVar(&o.Profile, "cpuprofile", "", "write the server's CPU profile to this `file`")
	send := flags.String("send", "spread", "spread: clients send evenly over each period; burst: all at once")
	err = flags.Parse(args)
	switch o.Burst = *send == "burst"; {
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q; -h lists the flags", flags.Arg(0))
	case !o.Burst && *send != "spread":
		err = fmt.Errorf("-send is %q: give spread or burst", *send)
	case o.Warmup < 0 || o.Duration < 100*time.Millisecond:
		err = errors.New("-warmup must not be negative, and -duration must be at least 100ms")
	}
	return o, err
}

func runLoad(w workload.Workload, o load.Options) error {
	result, err := load.Run(w, o)
	if err != nil {
		return err
	}
	return cmp.Or(printJSON(result), result.Fault)
}
