// Command __NAME__ serves a village and its crypt: their rooms, and the page that plays them.
package main

import (
	"context"
	"embed"
	"flag"
	"io/fs"
	"log"
	"os"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/store"
)

//go:embed dist
var dist embed.FS

func main() {
	config := umpire.Config{Store: store.At("data/game.db")}
	addr, err := config.ParseFlags(flag.CommandLine, os.Args[1:]) // -h lists them
	if err != nil {
		log.Fatal(err)
	}
	// The server comes first: `umpire gen` stops here, and the page is built from what it writes.
	server, err := umpire.NewServer(config, village, crypt)
	if err != nil {
		log.Fatal(err)
	}
	page, _ := fs.Sub(dist, "dist/page") // it fails only for a malformed name
	if _, err := fs.Stat(page, "index.html"); err != nil {
		log.Fatal("the page is not built: run `npm install` and `npm run build`, then start the game again")
	}
	if err := openVillage(context.Background(), server); err != nil {
		log.Print("the stored village did not open, so players get one that is not kept: ", err)
	}
	if err := server.ListenAndServe(context.Background(), addr, page); err != nil {
		log.Fatal(err)
	}
}
