// Example_game is a paint arena for two teams, played in the browser. Its rules
// are in package paint, and its page in web.
package main

import (
	"cmp"
	"context"
	"embed"
	"flag"
	"io/fs"
	"log"
	"os"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/cluster"
	"github.com/umpire/umpire/example_game/paint"
	"github.com/umpire/umpire/metrics"
	"github.com/umpire/umpire/store"
)

//go:embed web/index.html web/*.css web/game.bundle.js web/gen/paint.js web/gen/sdk/*.js
var web embed.FS

func main() {
	settings := paint.Defaults
	flag.IntVar(&settings.Fill, "fill", settings.Fill, "bots fill each room up to this many players")
	flag.DurationVar(&settings.WarmUp, "warmup", settings.WarmUp, "the length of a new room's warm-up")
	flag.DurationVar(&settings.Round, "round", settings.Round, "the length of a round")
	// The environment is read afterwards, because -h would print a default's password.
	redisURL := flag.String("redis", "", "the `URL` of a Redis to share with other servers (default $REDIS_URL)")
	config := umpire.Config{Store: store.At("data/paint.db"), Recording: umpire.Recording{Dir: "data/recordings"}, Metrics: metrics.New()}
	addr, err := config.ParseFlags(flag.CommandLine, os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	if url := cmp.Or(*redisURL, os.Getenv("REDIS_URL")); url != "" {
		if config.PublicURL == "" {
			log.Fatal("-redis or $REDIS_URL needs -public-url or $PUBLIC_URL, so that other servers can send players here")
		}
		shared, err := cluster.Open(context.Background(), url)
		if err != nil {
			log.Fatal(err)
		}
		defer shared.Close()
		config.Directory = shared
		config.DrainTimeout = cmp.Or(config.DrainTimeout, settings.Round+15*time.Second) // a rolling restart waits for the round and its results
	}

	page, err := fs.Sub(web, "web")
	if err != nil {
		log.Fatal(err)
	}
	if err := umpire.ListenAndServe(context.Background(), addr, page, config, paint.New(settings)); err != nil {
		log.Fatal(err)
	}
}
