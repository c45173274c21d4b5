package game_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/systems"
)

// sendOps sends one update that no client library would.
func sendOps(c *gametest.Client, ops ...wire.Op) {
	var update []byte
	for _, op := range ops {
		update = op.Append(update)
	}
	c.SendRaw(update)
}

func TestACallOnAnEntityOutOfViewIsAnsweredAsIfItWereGone(t *testing.T) {
	d := openDuel(t, calls, gametest.Link{})
	chest := d.Game.Spawn(origin, ecs.With(components.Groups{"vault"}))
	opened := 0
	poke.Handle(d.Game.On(chest), func(*game.Call, struct{}) error { opened++; return nil }, game.Anyone())
	d.other.Player.Subscribe("vault")
	d.settle()
	remembered := d.other.Entity(chest)
	inView := bot.Call(remembered, poke, struct{}{})
	d.settle()

	d.other.Player.Unsubscribe("vault")
	d.other.Stall(300 * time.Millisecond) // so that it calls before it hears
	d.Sync()
	outOfView := bot.Call(remembered, poke, struct{}{})
	sendOps(d.owner, wire.Op{Kind: wire.OpCall, Entity: chest}) // who never saw it, and guesses
	d.settle()
	expectList(t, "the answers", []string{codeOf(inView.Err), codeOf(outOfView.Err)}, "<nil>", "gone")
	expectEqual(t, "the times that it was opened", opened, 1)
	expectRules(t, d.Room)
}

func TestACallOnAnEntityThatAnEarlierCallRemovedIsAnsweredGone(t *testing.T) {
	d := openDuel(t, calls, gametest.Link{})
	poke.Handle(d.scope, func(*game.Call, struct{}) error { d.Game.Despawn(d.entity); return nil })
	first, second := bot.Call(d.mine(), poke, struct{}{}), bot.Call(d.mine(), poke, struct{}{})
	d.settle()
	expectList(t, "the answers", []string{codeOf(first.Err), codeOf(second.Err)}, "<nil>", "gone")
	expectRules(t, d.Room)
}

func TestAPlayersEntityAndTheRoomsOutliveWhoeverOwnsThem(t *testing.T) {
	d := openDuel(t, nil, gametest.Link{})
	third := d.Join()
	kept := []ecs.Entity{d.owner.Player.Entity(), third.Player.Entity(), d.Game.Entity()}
	for _, e := range kept {
		ecs.Set(d.Game.World(), e, components.Owner{Player: d.owner.Player.Entity(), May: components.MayDestroy})
	}
	d.settle()
	for _, e := range kept {
		d.owner.Entity(e).Destroy()
		d.settle()
		expectEqual(t, "another player sees it after a destroy", d.other.Entity(e) != nil, true)
	}
	d.owner.Leave()
	d.settle()
	for _, e := range kept[1:] {
		expectEqual(t, "another player sees it after its owner has left", d.other.Entity(e) != nil, true)
	}
	expectEqual(t, "the third player's error", third.Err, nil)
}

func TestNothingThatAPlayerSentRunsAfterTheirKick(t *testing.T) {
	for name, next := range map[string]func(*duel){
		"a call":    func(d *duel) { bot.Send(d.mine(), poke, struct{}{}) },
		"a write":   func(d *duel) { bot.Set(d.mine(), heat, 1) },
		"a destroy": func(d *duel) { d.mine().Destroy() },
	} {
		t.Run(name, func(t *testing.T) {
			d := openDuel(t, calls, gametest.Link{})
			ecs.Get[components.Owner](d.Game.World(), d.entity).Stay = true
			poke.Handle(d.scope, func(c *game.Call, _ struct{}) error {
				heat.Set(d.scope, heat.Get(d.scope)+10)
				c.Player.Kick("enough")
				return nil
			})
			bot.Send(d.mine(), poke, struct{}{})
			next(d)
			d.settle()
			if d.seen() == nil || bot.Get(d.seen(), heat) != 10 {
				t.Errorf("the other player sees %v, with a heat of %v", d.seen() != nil, heat.Get(d.scope))
			}
		})
	}
}

func TestNothingThatFollowsAnOversizedValueIsPlayed(t *testing.T) {
	d := openDuel(t, props, gametest.Link{})
	ecs.Get[components.Owner](d.Game.World(), d.entity).Stay = true
	sendOps(d.owner,
		wire.Op{Kind: wire.OpWrite, Entity: d.entity, Index: mottoSlot, Data: wire.AppendBytes(nil, make([]byte, 4097))},
		wire.Op{Kind: wire.OpWrite, Entity: d.entity, Index: heatSlot, Data: wire.AppendFloat64(nil, 1)})
	d.settle()
	expectEqual(t, "the close", d.owner.Err.Code, "limit")
	expectEqual(t, "the heat that the other player sees", bot.Get(d.seen(), heat), 0)
}

func TestAFormerOwnerIsExcusedOnlyForAWhileAndOnlyForWhatTheyCouldDo(t *testing.T) {
	d := openDuel(t, props, gametest.Link{})
	e := d.owner.Player.Spawn(components.MayWrite, origin)
	d.settle()
	d.Game.Give(e, d.other.Player, 0)
	d.settle()
	bot.Set(d.owner.Entity(e), heat, 1)
	d.settle()
	expectRules(t, d.Room)
	d.owner.Entity(e).Destroy()
	d.settle()
	expectRules(t, d.Room, "not-owner")
	d.Run(30 * time.Second)
	bot.Set(d.owner.Entity(e), heat, 1)
	d.settle()
	expectRules(t, d.Room, "not-owner")
	expectEqual(t, "the heat that the new owner sees", bot.Get(d.other.Entity(e), heat), 0)
}

// The owner's calls start where their timeline has got to, which is ahead of the entity.
func TestACallOnAnothersEntityStartsWhereTheEntityIs(t *testing.T) {
	for name, driven := range map[string]bool{"moved": false, "driven": true} {
		t.Run(name, func(t *testing.T) {
			d := openDuel(t, game.Schema{poke, throttle}, gametest.Link{})
			if driven {
				d.Game.Give(d.entity, d.owner.Player, 0)
				throttle.Drive(d.scope, Cart{Fuel: 1000})
				bot.Predict(d.owner.Client, throttle, func(*bot.Entity, Cart) Throttle { return Throttle{Power: 6} })
				d.settle()
			} else {
				sendOps(d.owner, stepOf(wire.MaxStep), d.moveTo(15))
				d.Until(settling, func() bool { return d.scope.Transform().Position.X > 3 })
			}
			var before r3.Vec
			poke.Handle(d.scope, func(c *game.Call, _ struct{}) error {
				expectEqual(t, "where the call starts", c.Position, before)
				return nil
			}, game.Anyone())
			reply := bot.Call(d.seen(), poke, struct{}{})
			d.Until(settling, func() bool { before = d.scope.Transform().Position; return reply.Done })
			if reply.Err != nil || before.X < 3 {
				t.Errorf("the call gave %v, with the entity at %v", reply.Err, before)
			}
		})
	}
}

func TestANewcomerInheritsNothingFromThePlayerWhoseIndexTheyReuse(t *testing.T) {
	d := openDuel(t, props, gametest.Link{})
	leaver := d.Join()
	gone := leaver.Player.Entity()
	shown, hidden := d.Game.Spawn(origin), d.Game.Spawn(origin, ecs.With(components.Groups{"vault"}))
	leaver.Leave()
	d.settle()
	for _, e := range []ecs.Entity{shown, hidden} {
		ecs.Set(d.Game.World(), e, components.Owner{Player: gone, May: components.MayDestroy})
	}
	newcomer := d.Join()
	expectEqual(t, "the newcomer's index", newcomer.Player.Entity().Index(), gone.Index())
	sendOps(newcomer, wire.Op{Kind: wire.OpDestroy, Entity: shown})
	d.settle()
	expectRules(t, d.Room, "not-owner")
	expectEqual(t, "the newcomer sees what was hidden", newcomer.Entity(hidden) != nil, false)
}

func TestAPlayerWhoIsKickedAsTheyResumeLearnsWhy(t *testing.T) {
	d := openDuel(t, nil, gametest.Link{})
	d.Game.OnLeave(func(*game.Player) { d.other.Player.Kick("your host has left") })
	d.other.Drop()
	d.Sync()
	d.owner.Player.Kick("")
	d.Sync()
	d.other.Resume()
	expectEqual(t, "the refusal", fmt.Sprint(d.other.Err), "kicked: your host has left")
}

// A client ignores news of an entity that it does not hold, so only its bytes can tell.
func TestNewsOfAnEntityIsNotInTheBytesOfOneWhoDoesNotSeeIt(t *testing.T) {
	const secret = "attack at dawn"
	for name, tell := range map[string]func(*duel){
		"an event addressed to them": func(d *duel) { boom.SendTo(d.scope, secret, d.other.Player) },
		"an event for all":           func(d *duel) { boom.Send(d.scope, secret) },
		"their team's property":      func(d *duel) { plan.Set(d.scope, secret) },
	} {
		for _, sees := range []bool{true, false} {
			d := openDuel(t, game.Schema{boom, plan}, gametest.Link{})
			ecs.Set(d.Game.World(), d.entity, components.Groups{"den"})
			for _, p := range d.Game.Players() {
				p.SetTeam(1)
				p.Subscribe("den")
			}
			d.settle()
			received := tap(d.other)
			if !sees {
				d.other.Player.Unsubscribe("den")
			}
			tell(d)
			d.settle()
			expectEqual(t, name+" was sent", bytes.Contains(slices.Concat(*received...), []byte(secret)), sees)
		}
	}
}

func TestTheBuiltInGroupsCannotBeSubscribedTo(t *testing.T) {
	d := openDuel(t, nil, gametest.Link{})
	for _, group := range []string{"", components.Everyone, components.Nearby, components.Teammates} {
		expectPanic(t, "a name of your own", func() { d.other.Player.Subscribe(group) })
	}
}

func TestPlayersWithoutATeamAreNotTeammates(t *testing.T) {
	d := openDuel(t, game.Schema{plan}, gametest.Link{})
	plan.Set(d.scope, "hide")
	d.settle()
	expectList(t, "the plans of the owner and the other", []string{bot.Get(d.mine(), plan), bot.Get(d.seen(), plan)}, "hide", "")
}

// A server can pass a room a join and a kick between the same two ticks.
func TestAKickReachesAJoinThatIsNotSeatedYet(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "door"})
	room.Game.OnJoin(func(*game.Player) { t.Error("the game saw the player join") })
	room.Game.AddSystem("door", systems.Joins-1, func(r *game.Room) {
		game.Internals(host.Door{}).Controls(r).Kick("guest-1", host.Errorf(wire.CloseBanned, "cheating"))
	})
	expectEqual(t, "the refusal", fmt.Sprint(room.Join().Err), "banned: cheating")
}
