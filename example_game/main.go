// Example_game is a paint arena for two teams, played in the browser. Its rules
// are in package paint, and its page in web.
package main

import (
	"context"
	"embed"
	"flag"
	"io/fs"
	"log"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/example_game/paint"
)

//go:embed web/index.html web/*.css web/game.bundle.js
var web embed.FS

func main() {
	settings := paint.Defaults
	addr := flag.String("addr", "localhost:8080", "the `HOST:PORT` to listen on")
	flag.IntVar(&settings.Fill, "fill", settings.Fill, "bots fill each room up to this many players")
	flag.DurationVar(&settings.WarmUp, "warmup", settings.WarmUp, "the length of a new room's warm-up")
	flag.DurationVar(&settings.Round, "round", settings.Round, "the length of a round")
	flag.Parse()

	page, err := fs.Sub(web, "web")
	if err != nil {
		log.Fatal(err)
	}
	if err := umpire.ListenAndServe(context.Background(), *addr, page, umpire.Config{}, paint.New(settings)); err != nil {
		log.Fatal(err)
	}
}
