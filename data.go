package umpire

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/umpire/umpire/internal/operator"
	"github.com/umpire/umpire/internal/storage"
)

// dataFlags are what a command line says of the store. The location may have a password, so no error quotes it.
type dataFlags struct {
	location string
	flagged  bool // it is from -store, and not from a variable that may be meant for the game's own use
	command  operator.Command
}

func (d *dataFlags) define(flags *flag.FlagSet) {
	if flags.Lookup("store") != nil {
		return // the game's own
	}
	const usage = "the SQLite `file` or postgres:// URL of a game that has a Config.Store (default $DATABASE_URL).\n" +
		"After the flags, these act on it and exit:\n" + operator.Usage
	flags.Func("store", usage, func(text string) error {
		d.location = unquote(text)
		d.flagged = d.location != ""
		return nil
	})
}

// parse takes the variable, and a command from what follows the flags. It returns the arguments that it has no use for.
func (d *dataFlags) parse(args []string) (rest []string, err error) {
	d.location = cmp.Or(d.location, unquote(os.Getenv("DATABASE_URL")))
	if len(args) == 0 || args[0] != "data" {
		return args, nil
	}
	d.command, err = operator.Parse(args[1:])
	if err != nil {
		return nil, fmt.Errorf("umpire: %w", err)
	}
	return nil, nil
}

// runDataCommand runs the operator's command if there is one, and then ends the process, unless it failed.
func (c Config) runDataCommand() error {
	if c.data.command == nil {
		return nil
	}
	if c.Store == nil {
		return errNoStore
	}
	ctx := context.Background()
	opened, err := storage.Open(ctx, c.Store, storage.Options{Location: c.data.location, Visiting: true, Log: c.Log})
	if err == nil {
		err = cmp.Or(c.data.command(ctx, opened, os.Stdout), opened.Close())
	}
	if err != nil {
		return fmt.Errorf("umpire: %w", err)
	}
	os.Exit(0)
	return nil
}
