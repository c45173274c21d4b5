package main

import (
	"math"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/cmd/umpire/testdata/typed/bag"
	"github.com/umpire/umpire/cmd/umpire/testdata/typed/shop"
	"github.com/umpire/umpire/game"
)

type (
	phase string
	suit  int8
	huge  uint64
	hand  []suit

	// TypeScript, the SDK, the module or a constant has each of these names.
	class   struct{ Phase phase }
	Record  struct{ Wins uint8 }
	Promise struct{ Kept bool }
	Level   struct{ Number uint8 }
	Room    struct{ Doors uint8 }
	Limit   uint8

	pair[A, B any] struct {
		First  A
		Second B
	}

	rules struct {
		Start  phase
		Deal   hand
		Salt   []byte
		Next   *rules `umpire:"-"`
		Answer string `umpire:"-"`
		hidden string
	}
)

func leftTwin() game.Entry {
	type twin struct{ Left bool }
	return game.NewProp[pair[twin, bool]]("left")
}

func rightTwin() game.Entry {
	type twin struct{ Right bool }
	return game.NewProp[twin]("right")
}

var named = game.Type{Name: "named", Schema: game.Schema{
	game.Replicate[class]("class"),
	game.NewProp[phase]("phase", game.Writable),
	game.NewProp[pair[shop.Item, []bag.Item]]("stock"),
	game.NewProp[pair[Record, Promise]]("past"),
	game.NewRequest[Level, Room]("enter"),
	game.NewEvent[Limit]("limited"),
	game.NewProp[map[phase]map[int64]shop.Item]("shelves", game.Writable),
	leftTwin(), rightTwin(),
	game.Enum[phase]{"WarmUp": "warm-up", "Round": "round"},
	game.Enum[suit]{"None": -1, "Hearts": 0},
	game.Enum[huge]{"Most": math.MaxUint64},
	game.Constants{
		"Limit": 3, "ON": true, "TEXT": "\"</script>\u2028\\", "WAIT": time.Second,
		"FLOATS": []float64{0.1, 1e21, 5e-324, math.Inf(1), math.Inf(-1), math.NaN(), math.Copysign(0, -1)},
		"TENTH":  float32(0.1), "UP": r3.Vec{X: 1, Y: 2, Z: 3}, "TURN": quat.Number{Real: 1, Imag: 2, Jmag: 3, Kmag: 4},
	},
	game.Constants{"Map": map[string]suit{"__proto__": -1, "ace": 0}},
	game.Constants{"RULES": rules{Start: "round", Deal: hand{-1, 0}, Salt: []byte{1, 255}, Answer: "secret", hidden: "secret"}},
}}
