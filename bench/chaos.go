package main

import (
	"cmp"
	"flag"
	"fmt"
	"time"

	"github.com/umpire/umpire/bench/internal/chaos"
)

func init() {
	register("chaos", "honest bots play while other clients misbehave and a room panics", func(args []string) error {
		if chaos.IsServer() {
			return chaos.Serve()
		}
		flags := flag.NewFlagSet("chaos", flag.ExitOnError)
		seconds := flags.Int("seconds", 60, "how long the misbehaviour lasts, from 5 to 3600")
		bots := flags.Int("bots", 200, "honest bots, from 1 to 1000")
		_ = flags.Parse(args) // it exits on an error
		switch {
		case flags.NArg() > 0:
			return fmt.Errorf("unexpected argument %q; -h lists the flags", flags.Arg(0))
		case *seconds < 5 || *seconds > 3600:
			return fmt.Errorf("-seconds is %d: give a number from 5 to 3600", *seconds)
		case *bots < 1 || *bots > 1000:
			return fmt.Errorf("-bots is %d: give a number from 1 to 1000", *bots)
		}
		result, err := chaos.Run(*bots, time.Duration(*seconds)*time.Second, "chaos")
		if err != nil {
			return err
		}
		return cmp.Or(printJSON(result), result.Fault())
	})
}
