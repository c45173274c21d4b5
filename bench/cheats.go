package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/umpire/umpire/bench/internal/cheats"
)

func init() { register("cheats", "a search for a client that breaks a guarantee", runCheats) }

func runCheats(args []string) error {
	flags := flag.NewFlagSet("cheats", flag.ExitOnError)
	seed := flags.Uint64("seed", 1, "of the levels, the game's acts and the clients")
	seconds := flags.Float64("seconds", 10, "of real time to search for; shrinking follows")
	runs := flags.Int("runs", 0, "to play, in place of -seconds; a seed then always gives the same result")
	first := flags.Bool("first", false, "stop at the first violation")
	unless := flags.String("unless", "", "with -first, go on past what this other build of the `program` breaks too")
	out := flags.String("out", "", "a `folder` for the shrunk scripts, which otherwise go to standard error")
	replay := flags.String("replay", "", "a script's `file`, to play alone with a line for each tick")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if !(*seconds > 0) || *runs < 0 || flags.NArg() > 0 {
		return errors.New("-seconds must be positive, -runs not negative, and there are no other arguments than the flags")
	}
	if *replay != "" {
		return replayCheat(*replay)
	}
	debug.SetGCPercent(800) // a run keeps little, and makes much garbage
	start := time.Now()
	result := cheats.Search(*seed, func(r *cheats.Result) bool {
		if *unless != "" && r.Violations > 0 && breaksIn(*unless, r.Breaches[0].Script) {
			r.Violations, r.Breaches = 0, nil
		}
		left := r.Runs < *runs || *runs == 0 && time.Since(start).Seconds() < *seconds
		return left && (!*first || r.Violations == 0)
	})
	for i := range result.Breaches {
		b := &result.Breaches[i]
		b.Shrink()
		if *out == "" {
			fmt.Fprintf(os.Stderr, "# %s\n%v", b.Finding, b.Script)
		} else if err := os.WriteFile(filepath.Join(*out, scriptName(*seed, *b)), []byte(b.Script.String()), 0o600); err != nil {
			return err
		}
	}
	return printJSON(result)
}

// breaksIn reports whether a script breaks a guarantee in another build of this program.
func breaksIn(program string, script cheats.Script) bool {
	replay := exec.Command(program, "cheats", "-replay", "/dev/stdin")
	replay.Stdin = strings.NewReader(script.String())
	printed, err := replay.Output()
	return err == nil && !bytes.HasSuffix(printed, []byte("\n0 violations\n"))
}

func scriptName(seed uint64, b cheats.Breach) string {
	return fmt.Sprintf("%s-%d-%d.json", b.Guarantee, seed, b.Run)
}

func replayCheat(file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	script, err := cheats.Parse(text)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	violations := cheats.Run(script, os.Stdout).Violations
	for _, f := range violations {
		fmt.Println(f)
	}
	fmt.Println(len(violations), "violations")
	return nil
}
