package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/umpire/umpire/bench/internal/honest"
)

func init() { register("honest", "a search for play in which an honest player is harmed", runHonest) }

func runHonest(args []string) error {
	flags := flag.NewFlagSet("honest", flag.ExitOnError)
	seed := flags.Uint64("seed", 1, "of the levels, the play and the troubles")
	seconds := flags.Float64("seconds", 10, "of real time to search for; shrinking follows")
	runs := flags.Int("runs", 0, "to play, in place of -seconds; a seed then always gives the same result")
	shrink := flags.Int("shrink", 1, "how many runs of each fault to shrink and print")
	replay := flags.String("replay", "", "a `case` that a search printed, to play alone with a line for each tick")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if !(*seconds > 0) || *runs < 0 || *shrink < 0 || flags.NArg() > 0 {
		return errors.New("-seconds must be positive, -runs and -shrink not negative, and there are no other arguments than the flags")
	}
	if *replay != "" {
		return replayHonest(*replay)
	}
	start := time.Now()
	result := honest.Search(*seed, func(done int) bool {
		return done < *runs || *runs == 0 && time.Since(start).Seconds() < *seconds
	}, *shrink)
	for _, failure := range result.Failures {
		for _, c := range failure.Cases {
			fmt.Fprintf(os.Stderr, "# %s\ngo run ./bench honest -replay '%v'\n", failure.Fault, c)
		}
	}
	return printJSON(result)
}

func replayHonest(text string) error {
	var c honest.Case
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c); err != nil {
		return fmt.Errorf("-replay needs a case as a search prints it: %w", err)
	}
	outcome, err := honest.Run(c, os.Stdout)
	if err != nil {
		return err
	}
	return printJSON(outcome)
}
