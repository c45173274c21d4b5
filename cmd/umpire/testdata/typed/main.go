// A game with two room types, and a value of every kind.
package main

import (
	"context"
	"log"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/cmd/umpire/testdata/typed/track"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/scripts"
)

type kinds struct {
	On     bool
	Count  int
	Huge   uint64
	Text   string
	Data   []byte
	Aim    r3.Vec
	Turn   quat.Number
	Who    ecs.Entity
	Grid   [][2]struct{ HP float32 }
	Odd    int8 `umpire:"odd \"one\""`
	Secret int  `umpire:"-"`
}

func main() {
	hill := game.Type{Name: "hill", Schema: game.Schema{
		game.Replicate[kinds]("all"),
		game.NewProp[int32]("score"),
		game.NewProp[string]("nick-name", game.Writable),
		game.NewRPC[struct{}]("jump"),
		game.NewRequest[struct{ Points uint8 }, []string]("bank"),
		game.NewEvent[struct{ By ecs.Entity }]("banked"),
		game.NewTrigger("gun"),
		scripts.Walk,
	}}
	log.Fatal(umpire.ListenAndServe(context.Background(), "localhost:0", nil, umpire.Config{}, hill, named, track.Type, game.Type{Name: "bare-lobby"}))
}
