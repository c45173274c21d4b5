// Command __NAME__ serves a game of gems: its rooms, and the page that plays them.
package main

import (
	"context"
	"embed"
	"flag"
	"io/fs"
	"log"

	"github.com/umpire/umpire"
)

//go:embed web
var files embed.FS

func main() {
	addr := flag.String("addr", "localhost:8080", `where to listen; ":8080" lets other machines join`)
	flag.Parse()

	web, err := fs.Sub(files, "web")
	if err == nil {
		err = umpire.ListenAndServe(context.Background(), *addr, web, umpire.Config{}, gems)
	}
	if err != nil {
		log.Fatal(err)
	}
}
