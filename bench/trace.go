package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/umpire/umpire/bench/internal/trace"
	"github.com/umpire/umpire/components"
)

func init() { register("trace", "bytes and error of the motion in a CSV file", runTrace) }

func runTrace(args []string) error {
	flags := flag.NewFlagSet("trace", flag.ExitOnError)
	var precision components.Precision
	flags.Float64Var(&precision.Position, "position", 0.01, "the step of a coordinate, in metres")
	flags.Float64Var(&precision.Rotation, "rotation", 0.001, "the step of a quaternion's component")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() != 1 {
		return errors.New("want [-position P] [-rotation R] FILE, in that order; a FILE of - is the standard input")
	}
	file := os.Stdin
	if flags.Arg(0) != "-" {
		var err error
		if file, err = os.Open(flags.Arg(0)); err != nil {
			return err
		}
		defer file.Close()
	}
	motion, err := trace.Read(file)
	if err != nil {
		return fmt.Errorf("%s: %w", file.Name(), err)
	}
	result, err := motion.Play(precision)
	if err != nil {
		return err
	}
	return printJSON(result)
}
