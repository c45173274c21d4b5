// Command __NAME__ serves a game of gems: its rooms, and the page that plays them.
package main

import (
	"context"
	"embed"
	"flag"
	"io/fs"
	"log"
	"os"

	"github.com/umpire/umpire"
)

//go:embed web
var files embed.FS

func main() {
	var config umpire.Config
	addr, err := config.ParseFlags(flag.CommandLine, os.Args[1:]) // -h lists them
	if err != nil {
		log.Fatal(err)
	}
	web, _ := fs.Sub(files, "web") // it fails only for a malformed name
	if err := umpire.ListenAndServe(context.Background(), addr, web, config, gems); err != nil {
		log.Fatal(err)
	}
}
