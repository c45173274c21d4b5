// Command queue is a game of parties and two-a-side matches, for the browser test of matchmaking.
package main

import (
	"context"
	"embed"
	"log"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/matchmaking"
)

//go:embed index.html
var files embed.FS

var (
	doubles = matchmaking.Queue{Name: "doubles", Room: "match", TeamSize: 2}
	end     = game.NewRPC[struct{}]("end")
)

func main() {
	party := game.Type{Name: "party", Schema: matchmaking.PartySchema, Setup: func(r *game.Room) { matchmaking.NewParty(r, doubles) }}
	match := game.Type{Name: "match", ServerMade: true, Schema: game.Schema{end}, Setup: func(r *game.Room) {
		m := matchmaking.NewMatch(r, doubles)
		end.Handle(r, func(*game.Call, struct{}) error {
			m.Close("Full time.")
			return nil
		})
	}}
	if err := umpire.ListenAndServe(context.Background(), "127.0.0.1:0", files, umpire.Config{}, party, match); err != nil {
		log.Fatal(err)
	}
}
