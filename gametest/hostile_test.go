package gametest_test

import (
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

type bid struct{ Coins int32 }

var (
	offer   = game.NewRPC[bid]("offer")
	title   = game.NewProp[string]("title", game.Writable)
	auction = game.Type{Name: "auction", Schema: game.Schema{offer, title, scripts.Walk}}
)

func TestAHostileClientRewritesTypedValues(t *testing.T) {
	room := gametest.Open(t, auction)
	h := room.Join().Hostile()
	moved := h.Player.Spawn(components.MayMoveUnchecked|components.MayWrite|components.MayDestroy, ecs.With(components.At(0, 0, 0)))
	driven := h.Player.Spawn(0, ecs.With(components.At(0, 0, 0)))
	room.Game.Attach(driven, scripts.Character{})
	title.Set(room.Game.On(moved), "")
	var bids []int32
	offer.Handle(room.Game, func(_ *game.Call, b bid) error { bids = append(bids, b.Coins); return nil })
	room.Run(time.Second)

	h.Rewrite = func(op gametest.Op) []gametest.Op {
		switch op := op.(type) {
		case gametest.Call:
			more := op
			more.Args = bid{op.Args.(bid).Coins + 1}
			return []gametest.Op{op, more}
		case gametest.Write:
			op.Value = op.Value.(string) + "!"
			return []gametest.Op{op}
		case gametest.Move:
			op.Position.Z = 7
			return []gametest.Op{op}
		case gametest.Input:
			op.Value = scripts.WalkInput{X: -op.Value.(scripts.WalkInput).X}
			return []gametest.Op{op}
		case gametest.Destroy:
			return nil
		}
		return []gametest.Op{op}
	}
	bot.Predict(h.Client.Client, scripts.Walk, func(*bot.Entity, scripts.WalkState) scripts.WalkInput { return scripts.WalkInput{X: 1} })
	bot.Send(h.Room(), offer, bid{4})
	bot.Set(h.Entity(moved), title, "mine")
	h.Entity(moved).Control().Position.X = 1
	h.Entity(moved).Destroy()
	room.Run(time.Second)

	at := room.Game.On(moved).Transform().Position
	if !slices.Equal(bids, []int32{4, 5}) || title.Get(room.Game.On(moved)) != "mine!" || at != (r3.Vec{X: 1, Z: 7}) {
		t.Errorf("the server has the bids %v, the title %q and the position %v", bids, title.Get(room.Game.On(moved)), at)
	}
	if x := room.Game.On(driven).Transform().Position.X; x > -1 {
		t.Errorf("the driven entity went to %v, and not the other way", x)
	}
	h.Send(gametest.Destroy{Entity: moved})
	room.Run(time.Second)
	if room.Game.World().Alive(moved) {
		t.Error("the entity outlived the destroy that was sent")
	}
}

func TestHeldUpdatesArriveInOrderOnRelease(t *testing.T) {
	room := gametest.Open(t, auction)
	h := room.Join().Hostile()
	var bids []int32
	offer.Handle(room.Game, func(_ *game.Call, b bid) error { bids = append(bids, b.Coins); return nil })
	h.Hold()
	bot.Send(h.Room(), offer, bid{1})
	room.Sync()
	h.Send(gametest.Call{Entity: room.Game.Entity(), Name: "offer", Args: bid{2}})
	room.Run(500 * time.Millisecond)
	if len(bids) > 0 {
		t.Errorf("the bids %v arrived during the hold", bids)
	}
	h.Release()
	room.Run(time.Second)
	if !slices.Equal(bids, []int32{1, 2}) {
		t.Errorf("the bids arrived as %v", bids)
	}
}
