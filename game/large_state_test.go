package game_test

import (
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

// rewrite changes every byte, so that the value is sent whole.
func rewrite(value []byte) {
	value[0]++
	for n := 1; n < len(value); n *= 2 {
		copy(value[n:], value[:n])
	}
}

func TestALargeValueIsChargedToWhoeverKeepsChangingIt(t *testing.T) {
	for size, refused := range map[int]bool{32 << 10: false, 400 << 10: true} {
		board, scribble := game.NewProp[[]byte]("board"), game.NewRPC[struct{}]("scribble")
		d := openDuel(t, game.Schema{board, scribble}, gametest.Link{})
		value := make([]byte, size)
		scribble.Handle(d.Game, func(*game.Call, struct{}) error {
			rewrite(value)
			board.Set(d.Game, value)
			return nil
		})
		received, busy := 0, false
		d.Game.OnRefusal(func(r game.Refusal) { busy = busy || r.Rule == "busy" })
		d.other.OnReceive = func(msg []byte) { received += len(msg) }
		for range 10 * 30 {
			bot.Send(d.owner.Room(), scribble, struct{}{})
			bot.Send(d.owner.Room(), scribble, struct{}{})
			d.Sync()
		}
		if busy != refused || received > 15<<20 { // a mebibyte a second, and the burst
			t.Errorf("with %d bytes, refused: %t, and the other player got %d", size, busy, received)
		}
	}
}

func TestALargeValueIsChargedForEachEarlySync(t *testing.T) {
	board, scribble := game.NewProp[[]byte]("board"), game.NewRPC[struct{}]("scribble")
	room := gametest.Open(t, game.Type{Name: "slow", TickRate: 4, Schema: game.Schema{board, scribble}})
	owner, other := room.Join(), room.Join()
	value, received := make([]byte, 400<<10), 0
	scribble.Handle(room.Game, func(*game.Call, struct{}) error {
		rewrite(value)
		board.Set(room.Game, value)
		return nil
	})
	other.OnReceive = func(msg []byte) { received += len(msg) }
	for range 10 * 60 {
		bot.Send(owner.Room(), scribble, struct{}{})
		room.Run(time.Second / 60)
	}
	if received < 5<<20 || received > 15<<20 {
		t.Errorf("the other player got %d bytes in 10 s, want a mebibyte a second and the burst", received)
	}
}
