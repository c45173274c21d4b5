package fog_test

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
)

func TestASpectatorSeesWhatTheFollowedPlayerDoes(t *testing.T) {
	for _, shared := range []bool{false, true} {
		y := openYard(t, game.Type{Sight: game.Sight{Shared: shared}, Parenting: true})
		red, blue := y.person(south, 1), y.person(north, 2)
		nearRed, nearBlue := y.monster(r3.Vec{X: -12}), y.monster(r3.Vec{X: -12, Z: 10})
		hat := y.Game.Spawn(at(r3.Vec{}))
		if err := y.Game.SetParent(hat, blue.body, r3.Vec{Y: 1}); err != nil {
			t.Fatal(err)
		}
		fan := y.Join(gametest.Spectating())
		var heard map[ecs.Entity]bool
		bot.On(fan.Client, shout, func(e *bot.Entity, _ string) { heard[e.ID()] = true })
		expect := func(when string, reds, blues bool) {
			t.Helper()
			heard = map[ecs.Entity]bool{}
			want := map[ecs.Entity]bool{red.body: reds, nearRed: reds, blue.body: blues, nearBlue: blues, hat: blues}
			for e := range want {
				shout.Send(y.Game.On(e), "")
			}
			for e, sent := range want {
				y.expect(fan, e, sent, when)
				if heard[e] != sent {
					t.Errorf("%s: heard of %v is %v, want %v", when, e, heard[e], sent)
				}
			}
		}

		camera := fan.Player.Spawn(components.MayMoveUnchecked|components.WhileSpectating, at(northEast), hitbox)
		fan.Player.Follow(camera)
		expect("with a free camera", false, false)
		fan.Player.Follow(nearRed)
		expect("following a monster", false, false)
		fan.Player.Follow(red.body)
		expect("following red", true, false)
		red.Drop()
		expect("while red is away", true, false)
		fan.Player.Follow(blue.Player.Entity())
		expect("following blue", false, true)
		fan.Player.SetView(game.View{All: true})
		expect("as a caster", true, true)
		fan.Player.SetView(game.View{})
		blue.Leave()
		y.expect(fan, nearBlue, false, "once blue has left")
		if fan.Desyncs() > 0 {
			t.Error("the spectator's state did not match its checksum")
		}
	}
}

func TestTheDeadSeeAsATeammateAndNotFromTheirCorpse(t *testing.T) {
	for _, shared := range []bool{false, true} {
		y := openYard(t, game.Type{Sight: game.Sight{Shared: shared}})
		dead, mate, killer := y.person(r3.Vec{X: -12, Z: 10}, 1), y.person(south, 1), y.person(north, 2)
		nearMate := y.monster(r3.Vec{X: -12})
		y.expect(dead.Client, killer.body, true, "alive")
		dead.Player.Follow(mate.body)
		y.expect(dead.Client, killer.body, false, "following a teammate")
		y.expect(dead.Client, nearMate, true, "following a teammate")
		y.expect(mate.Client, killer.body, false, "to the teammate")

		y.Game.Despawn(dead.body)
		dead.Player.Follow(killer.body)
		y.expect(dead.Client, killer.body, false, "following an enemy")
		dead.Player.SetView(game.View{Enemies: true})
		y.expect(dead.Client, killer.body, true, "with Enemies")
		y.expect(mate.Client, killer.body, false, "to the teammate of one with Enemies")

		dead.Player.SetView(game.View{})
		dead.Player.Follow(mate.body)
		mate.Player.SetTeam(3)
		y.expect(dead.Client, nearMate, false, "once the teammate has changed sides")
	}
}

func TestWithNoTeamsOnlyThoseWithNoBodySeeAsAnother(t *testing.T) {
	y := openYard(t, game.Type{})
	ann, bob := y.person(south, 0), y.person(north, 0)
	ann.Player.Follow(bob.body)
	y.expect(ann.Client, bob.body, false, "alive")
	ecs.Set(y.Game.World(), ann.body, components.NoFollow{})
	y.expect(ann.Client, bob.body, true, "dead")
	ann.Player.Spawn(components.MayMove, at(south), hitbox, hidden)
	y.expect(ann.Client, bob.body, false, "alive again")
}

func TestWatchersHearEachSoundOnce(t *testing.T) {
	step := game.NewSound("step", 20, 4)
	y := openYard(t, game.Type{Schema: game.Schema{step}})
	red, monster := y.person(south, 1), y.monster(north)
	fan := y.Join(gametest.Spectating())
	var heard []ecs.Entity
	bot.On(fan.Client, step.Heard, func(_ *bot.Entity, n game.Noise) { heard = append(heard, n.Entity) })
	expect := func(when string, want ...ecs.Entity) {
		t.Helper()
		y.Sync()
		heard = nil
		step.Play(y.Game.On(monster))
		y.Sync()
		if !slices.Equal(heard, want) {
			t.Errorf("%s: heard %v, want %v", when, heard, want)
		}
	}
	expect("following nobody")
	fan.Player.Follow(red.body)
	expect("following red", ecs.Entity{})
	fan.NeverTold(monster)
	fan.Player.SetView(game.View{All: true, Events: true})
	expect("as a caster", monster)
}

func TestADelayedSpectatorChangesPlayerAfterTheDelay(t *testing.T) {
	y := openYard(t, game.Type{})
	red, blue := y.person(south, 1), y.person(north, 2)
	y.Game.OnJoin(func(p *game.Player) {
		p.SetView(game.View{Delay: 2 * time.Second})
		p.Follow(red.body)
	})
	fan := y.Join(gametest.Spectating())
	fan.Player.Follow(blue.body)
	y.Run(1500 * time.Millisecond)
	y.expect(fan, blue.body, false, "within the delay")
	y.expect(fan, red.body, true, "within the delay")
	y.expect(fan, blue.body, true, "after it")
	y.expect(fan, red.body, false, "after it")
}
