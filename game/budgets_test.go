package game_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/wire"
)

func TestATickPlaysABoundedNumberOfOnePlayersOps(t *testing.T) {
	d := openDuel(t, calls, gametest.Link{})
	perTick := map[uint64]int{}
	poke.Handle(d.Game, func(*game.Call, struct{}) error { perTick[d.Game.Tick()]++; return nil })
	sendOps(d.owner, slices.Repeat([]wire.Op{{Kind: wire.OpCall, Entity: d.Game.Entity()}}, 2500)...)
	d.settle()
	expectList(t, "the calls in each tick", slices.Sorted(maps.Values(perTick)), 452, 1024, 1024)
}

func TestLargeRequestsDoNotPileUpBehindUnreadReplies(t *testing.T) {
	echo := game.NewRequest[[]byte, []byte]("echo")
	room := gametest.Open(t, game.Type{Name: "echo", Schema: game.Schema{echo}}, gametest.WithLimits(umpire.Limits{ReplyBytes: 1000}))
	echo.Handle(room.Game, func(_ *game.Call, data []byte) ([]byte, error) { return data, nil })
	c := room.Join()
	c.Hostile().Hold()
	for i := range uint64(12) { // of which 256 KiB may wait
		sendOps(c, wire.Op{Kind: wire.OpCall, Entity: room.Game.Entity(), Number: 1 + i, Data: wire.AppendBytes(nil, make([]byte, 30_000))})
		room.Sync()
	}
	room.Run(settling)
	expectEqual(t, "the close", fmt.Sprint(c.Err), "too-slow: this client asked for more replies than it read")
}

func TestLargeOpsLeaveNoMemoryBehind(t *testing.T) {
	d := openDuel(t, nil, gametest.Link{})
	sendOps(d.owner, slices.Repeat([]wire.Op{{Kind: wire.OpDestroy}}, 100)...) // so that the queue has that many places
	d.settle()
	before := heapInUse()
	for range 100 {
		sendOps(d.owner, wire.Op{Kind: wire.OpWrite, Data: make([]byte, 30_000)})
		d.Run(settling / 2)
	}
	if held := heapInUse() - before; held > 1<<20 {
		t.Errorf("%d KiB are still held", held>>10)
	}
	expectEqual(t, "the error", d.owner.Err, nil)
}

func TestAGiftThatIsPassedOnCountsAgainstItsNewOwner(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "gifts", Schema: calls}, gametest.WithLimits(umpire.Limits{Entities: 1}))
	giver, taker := room.Join(), room.Join()
	var gift ecs.Entity
	poke.Handle(room.Game, func(*game.Call, struct{}) error { gift = taker.Player.Spawn(0); return nil })
	bot.Send(giver.Room(), poke, struct{}{})
	room.Run(settling)
	room.Game.Give(gift, giver.Player, 0)
	room.Run(settling)
	expectEqual(t, "the first owner's error", taker.Err, nil)
	expectEqual(t, "the second's", fmt.Sprint(giver.Err), "limit: a player may own at most 1 entities")
}

func TestOneCallIsChargedForOnlySoManyTimers(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "fuses", Schema: calls}, gametest.WithLimits(umpire.Limits{Spawns: 100}))
	poke.Handle(room.Game, func(*game.Call, struct{}) error {
		for range 500 {
			room.Game.After(time.Hour, func() {})
		}
		return nil
	})
	c := room.Join()
	expectList(t, "the answers", []string{pokeOnce(room, c), pokeOnce(room, c), pokeOnce(room, c)}, "<nil>", "<nil>", "busy")
}

func TestAddressedEventsAreChargedAndNoDebtLastsLong(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "mail", Schema: calls}, gametest.WithLimits(umpire.Limits{EventBytesPerSecond: 100}))
	sender, reader := room.Join(), room.Join()
	poke.Handle(room.Game, func(*game.Call, struct{}) error {
		boom.SendTo(room.Game, strings.Repeat("a", 100_000), reader.Player)
		return nil
	})
	expectList(t, "the answers", []string{pokeOnce(room, sender), pokeOnce(room, sender)}, "<nil>", "busy")
	room.Run(4 * time.Second)
	expectEqual(t, "the answer four seconds later", pokeOnce(room, sender), "<nil>")
}

func TestACrowdsRefusalsShareTheRoomsLogBudget(t *testing.T) {
	room, log := openLogged(t, game.Type{Name: "crowd"})
	var crowd []*gametest.Client
	for range 5 {
		crowd = append(crowd, room.Join())
	}
	for _, c := range crowd {
		sendOps(c, slices.Repeat([]wire.Op{{Kind: wire.OpDestroy, Entity: room.Game.Entity()}}, 10)...)
	}
	room.Run(settling)
	expectEqual(t, "the number of refusals", len(room.Refusals), 50)
	expectEqual(t, "the lines logged", strings.Count(log.String(), "msg=refused"), 20)
}

func TestARoomWithTooMuchUnfinishedWorkFails(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "leak"}, gametest.WithSlowWork(time.Hour))
	c := room.Join()
	start := func(jobs int) {
		for range jobs {
			room.Game.Go(func(context.Context) func() { return nil })
		}
		room.Run(settling)
	}
	start(1 << 16)
	expectEqual(t, "the error at the limit", c.Err, nil)
	start(1)
	expectEqual(t, "the close one over it", c.Err != nil && c.Err.Code == "room-failed", true)
}
