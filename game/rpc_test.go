package game_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

type sum struct{ A, B int64 }

var (
	poke  = game.NewRPC[struct{}]("poke")
	add   = game.NewRequest[sum, int64]("add")
	boom  = game.NewEvent[string]("boom")
	calls = game.Schema{poke, add, boom, heat}
)

func codeOf(err error) string {
	if failure, ok := errors.AsType[*bot.Error](err); ok {
		return failure.Code
	}
	return fmt.Sprint(err)
}

func TestWhoMayCall(t *testing.T) {
	for name, c := range map[string]struct {
		onRoom bool
		rules  []game.Rule
		want   []string // for the owner, another player and a spectator
	}{
		"an entity":       {false, nil, []string{"<nil>", "not-owner", "spectator"}},
		"opened up":       {false, []game.Rule{game.Anyone()}, []string{"<nil>", "<nil>", "spectator"}},
		"the room":        {true, nil, []string{"<nil>", "<nil>", "spectator"}},
		"with spectators": {true, []game.Rule{game.Spectators()}, []string{"<nil>", "<nil>", "<nil>"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := openDuel(t, calls, slow)
			target, caller := d.scope, (*game.Player)(nil)
			if c.onRoom {
				target = d.Game.Scope
			}
			poke.Handle(target, func(c *game.Call, _ struct{}) error { caller = c.Player; return nil }, c.rules...)
			for i, client := range []*gametest.Client{d.owner, d.other, d.Join(gametest.Spectating())} {
				caller = nil
				reply := bot.Call(client.Entity(target.Entity()), poke, struct{}{})
				d.Until(settling, func() bool { return reply.Done })
				expectEqual(t, "the answer", codeOf(reply.Err), c.want[i])
				expectEqual(t, "the handler ran for the sender", caller == client.Player, reply.Err == nil)
			}
		})
	}
}

func TestRepliesAndErrorsReachTheCaller(t *testing.T) {
	d := openDuel(t, calls, slow)
	add.Handle(d.scope, func(_ *game.Call, s sum) (int64, error) {
		switch s.A {
		case 0:
			return 0, errors.New("nothing to add")
		case 13:
			return 0, fmt.Errorf("adding: %w", &game.Error{Code: "unlucky", Message: "not 13"})
		}
		return s.A + s.B, nil
	})
	big, plain, coded := bot.Ask(d.mine(), add, sum{1 << 62, 1}), bot.Ask(d.mine(), add, sum{}), bot.Ask(d.mine(), add, sum{A: 13})
	unhandled := bot.Call(d.mine(), poke, struct{}{})
	d.settle()
	expectEqual(t, "the sum", *big, bot.Reply[int64]{Done: true, Value: 1<<62 + 1})
	expectList(t, "the errors", []string{plain.Err.Error(), coded.Err.Error(), codeOf(unhandled.Err)},
		"rejected: the server could not do that", "unlucky: not 13", "no-handler")

	late := bot.Ask(d.mine(), add, sum{1, 1})
	d.Game.Despawn(d.entity)
	d.settle()
	expectEqual(t, "a call to what has gone", codeOf(late.Err), "gone")
}

func TestASlowAnswerGoesOnlyToThePageThatAsked(t *testing.T) {
	d := openDuel(t, calls, gametest.Link{})
	runs := 0
	add.HandleLater(d.Game, func(_ *game.Call, s sum, reply func(int64, error)) {
		runs++
		d.Game.Go(func(context.Context) func() {
			return func() { d.Game.After(500*time.Millisecond, func() { reply(s.A+s.B, nil) }) }
		})
	})
	bot.Ask(d.owner.Room(), add, sum{1, 1})
	d.Run(100 * time.Millisecond)
	d.owner.Drop()
	*d.owner.Client = bot.Client{} // a refreshed page, which numbers its calls from the start
	d.owner.Resume()
	answered := bot.Ask(d.owner.Room(), add, sum{2, 2})
	d.settle()
	expectEqual(t, "the later call", answered.Value, 4)
	expectEqual(t, "the handler's runs", runs, 2)
}

func TestCallsKeepTheirPlaceAmongMovesAndWrites(t *testing.T) {
	d := openDuel(t, calls, gametest.Mobile())
	handled := 0
	poke.Handle(d.scope, func(c *game.Call, _ struct{}) error {
		handled++
		expectNear(t, "the call", c.Position, r3.Vec{X: float64(handled) * 0.5}, 1e-4)
		expectEqual(t, "the last write before the call", heat.Get(d.scope), float64(handled))
		return nil
	})
	steps := 0
	d.owner.OnStep(func(float64) {
		d.mine().Control().Position.X += 0.1
		if steps++; steps%5 == 0 && steps <= 1500 {
			bot.Set(d.mine(), heat, float64(steps/5))
			bot.Send(d.mine(), poke, struct{}{})
			bot.Set(d.mine(), heat, -1)
		}
	})
	d.Run(27 * time.Second)
	expectEqual(t, "the calls handled", handled, 300)
}

func TestACallMadeJustBeforeLeavingRuns(t *testing.T) {
	d := openDuel(t, calls, slow)
	handled := 0
	poke.Handle(d.Game, func(*game.Call, struct{}) error { handled++; return nil })
	walk(d.owner, r3.Vec{X: 1})
	d.settle()
	bot.Send(d.owner.Room(), poke, struct{}{})
	d.owner.Leave()
	d.settle()
	expectEqual(t, "the calls handled", handled, 1)
}

func hear(c *gametest.Client) *[]string {
	var heard []string
	bot.On(c.Client, boom, func(_ *bot.Entity, text string) { heard = append(heard, text) })
	return &heard
}

func TestEventsReachThoseAddressedWhoSeeTheEntity(t *testing.T) {
	d := openDuel(t, calls, gametest.Link{})
	third := d.Join()
	owner, other, thirds := hear(d.owner), hear(d.other), hear(third)
	d.other.Player.Subscribe("den")

	boom.Send(d.Game, "all")
	boom.SendTo(d.Game, "one", third.Player)
	boom.SendTo(d.Game, "two", d.owner.Player, third.Player)
	boom.SendTo(d.Game, "nobody")
	hidden := d.Game.Spawn(ecs.With(components.At(0, 0, 0)), ecs.With(components.Groups{"den"}))
	boom.Send(d.Game.On(hidden), "born")
	boom.SendTo(d.Game.On(hidden), "unseen", third.Player)
	brief := d.Game.Spawn(ecs.With(components.At(0, 0, 0)))
	boom.Send(d.Game.On(brief), "brief")
	d.Game.Despawn(brief)
	d.Sync()
	boom.Send(d.Game.On(hidden), "dying")
	d.Game.Despawn(hidden)
	d.Sync()

	expectList(t, "the owner's events", *owner, "all", "two", "brief")
	expectList(t, "the subscriber's events", *other, "all", "born", "brief", "dying")
	expectList(t, "the third player's events", *thirds, "all", "one", "two", "brief")
}

func TestADroppedPlayerGetsTheEventsOnReturn(t *testing.T) {
	d := openDuel(t, calls, gametest.Link{})
	heard := hear(d.other)
	d.other.Drop()
	d.Sync()
	boom.Send(d.Game, "chat")
	boom.Send(d.scope, "spark")
	boom.Send(d.other.Player, "whisper")
	d.Sync()
	d.other.Resume()
	expectList(t, "the events", *heard, "chat", "spark", "whisper")
}

func TestAnEntryOutsideTheSchemaPanics(t *testing.T) {
	d := openDuel(t, nil, gametest.Link{})
	expectPanic(t, `"boom" is not in the room type's Schema`, func() { boom.Send(d.Game, "") })
}
