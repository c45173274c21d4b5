// Command bench measures Umpire and prints the figures as JSON. Run it with no
// arguments for the list of benchmarks.
package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
)

type command struct {
	summary string
	run     func(args []string) error
}

var commands = map[string]command{}

// register adds a subcommand. Each benchmark's file calls it from init; run gets
// the arguments after the name.
func register(name, summary string, run func(args []string) error) {
	commands[name] = command{summary, run}
}

func printJSON(v any) error {
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	return out.Encode(v)
}

func usage(status int) {
	fmt.Fprint(os.Stderr, "Usage: go run ./bench NAME [flags]\n\n")
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		fmt.Fprintf(os.Stderr, "  %-10s %s\n", name, commands[name].summary)
	}
	fmt.Fprintln(os.Stderr, "\nNAME -h lists a benchmark's flags.")
	os.Exit(status)
}

func main() {
	if len(os.Args) < 2 || slices.Contains([]string{"help", "-h", "-help", "--help"}, os.Args[1]) {
		usage(0)
	}
	name := os.Args[1]
	c, ok := commands[name]
	if !ok {
		fmt.Fprintf(os.Stderr, "bench: there is no benchmark named %q\n", name)
		usage(2)
	}
	if err := c.run(os.Args[2:]); err != nil {
		fmt.Fprintf(os.Stderr, "bench %s: %v\n", name, err)
		os.Exit(1)
	}
}
