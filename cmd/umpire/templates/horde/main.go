// Command __NAME__ serves a game of survival: its rooms, and the page that plays them.
package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"io/fs"
	"log"
	"os"

	"github.com/umpire/umpire"
)

//go:embed dist
var dist embed.FS

func main() {
	if err := serve(); err != nil {
		log.Fatal(err)
	}
}

func serve() error {
	var config umpire.Config
	addr, err := config.ParseFlags(flag.CommandLine, os.Args[1:]) // -h lists them
	if err != nil {
		return err
	}
	// The server comes first: `umpire gen` stops here, and the page is built from what it writes.
	server, err := umpire.NewServer(config, horde)
	if err != nil {
		return err
	}
	page, err := fs.Sub(dist, "dist/page")
	if err != nil {
		return err
	}
	if _, err := fs.Stat(page, "index.html"); err != nil {
		return errors.New("the page is not built: run `npm install` and `npm run build`, then start the game again")
	}
	return server.ListenAndServe(context.Background(), addr, page)
}
