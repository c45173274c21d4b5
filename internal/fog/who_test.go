package fog_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
	"github.com/umpire/umpire/step"
)

func TestAWallHidesAndTheClientKnowsWhereItLastSaw(t *testing.T) {
	y := openYard(t, game.Type{})
	viewer, other := y.person(south, 0), y.person(north, 0)
	var lastSeen []r3.Vec
	viewer.OnRemove(func(e *bot.Entity, destroyed bool) {
		if !destroyed {
			lastSeen = append(lastSeen, e.Drawn().Position)
		}
	})
	y.expect(viewer.Client, other.body, false, "behind the wall")
	y.expect(other.Client, other.body, true, "to its owner")
	y.Game.Teleport(other.body, northEast)
	y.expect(viewer.Client, other.body, true, "in the open")
	y.Game.Teleport(other.body, north)
	y.expect(viewer.Client, other.body, false, "behind the wall again")
	if len(lastSeen) != 1 || r3.Norm(r3.Sub(lastSeen[0], northEast)) > 0.01 {
		t.Errorf("it was last seen at %v, want %v", lastSeen, northEast)
	}
	ecs.Remove[components.Hidden](y.Game.World(), other.body)
	y.expect(viewer.Client, other.body, true, "with no Hidden")
}

func TestGlassSmokeAndDoors(t *testing.T) {
	y := openYard(t, game.Type{})
	viewer, monster := y.person(south, 0), y.monster(north)
	blocks := func(l collision.Layers) { ecs.Get[components.Solid](y.Game.World(), y.wall).Blocks = l }
	blocks(collision.Walkers | collision.Shots)
	y.expect(viewer.Client, monster, true, "behind glass")
	blocks(collision.Sight)
	y.expect(viewer.Client, monster, false, "behind smoke")
	y.transform(y.wall).Position.X = -40
	y.expect(viewer.Client, monster, true, "once the door is open")
	y.transform(y.wall).Position.X = -10
	y.Run(time.Second)
	y.expect(viewer.Client, monster, false, "once it is shut")
	y.Game.Despawn(y.wall)
	y.expect(viewer.Client, monster, true, "once it has gone")
}

func TestRangeIsNoGrid(t *testing.T) {
	for name, kind := range map[string]game.Type{
		"its own":    {Sight: game.Sight{Range: 30}, Interest: game.Interest{Radius: 8}},
		"interest's": {Interest: game.Interest{Radius: 30}},
	} {
		y := openYard(t, kind)
		viewer := y.person(r3.Vec{Z: -50}, 0)
		for _, toward := range []r3.Vec{{X: 1}, {X: -0.6, Z: -0.8}, {Z: 0.8, X: 0.6}} {
			near, far := y.monster(r3.Add(r3.Vec{Z: -50}, r3.Scale(30, toward))), y.monster(r3.Add(r3.Vec{Z: -50}, r3.Scale(32.5, toward)))
			y.expect(viewer.Client, near, true, name+", at the range")
			y.expect(viewer.Client, far, false, name+", past the range and the look-ahead")
		}
	}
}

func TestTeamsShareSightOnlyIfTheTypeSaysSo(t *testing.T) {
	for _, sight := range []game.Sight{{}, {Teammates: true}, {Shared: true}} {
		y, shared := openYard(t, game.Type{Sight: sight}), sight.Shared
		viewer, scout, monster := y.person(south, 1), y.person(r3.Vec{X: -12, Z: 12}, 1), y.monster(north)
		y.expect(scout.Client, monster, true, "to the scout")
		y.expect(viewer.Client, monster, shared, "to the scout's teammate")
		y.expect(viewer.Client, scout.body, shared || sight.Teammates, "the scout to their teammate")
		y.expect(viewer.Client, scout.Player.Spawn(0, at(north), hidden, ecs.With(components.NoFollow{})), shared, "the scout's projectile")
		viewer.Player.SetTeam(2)
		y.expect(viewer.Client, monster, false, "after a change of team")
		y.expect(viewer.Client, scout.body, false, "the scout after a change of team")
		y.Game.Teleport(scout.body, northEast)
		y.expect(viewer.Client, scout.body, true, "the former teammate in plain view")
	}
}

func TestUnitsAndWardsSee(t *testing.T) {
	y := openYard(t, game.Type{Sight: game.Sight{Range: 10}})
	c := y.Join()
	c.Player.SetTeam(1)
	c.Player.Spawn(0, at(r3.Vec{X: 50}), hitbox)
	c.Player.Spawn(0, at(r3.Vec{X: 100}), hitbox, ecs.With(components.Eye{Range: 20}))
	c.Player.Spawn(0, at(r3.Vec{X: 150})) // a grenade
	y.Game.Spawn(at(r3.Vec{X: -100}), ecs.With(components.Eye{}), ecs.With(components.Team(1)))
	y.Game.Spawn(at(r3.Vec{X: -150}), ecs.With(components.Eye{}), ecs.With(components.Team(2)))
	for x, sent := range map[float64]bool{59: true, 63: false, 119: true, 123: false, 151: false, -105: true, -151: false} {
		y.expect(c, y.monster(r3.Vec{X: x}), sent, fmt.Sprint("at x = ", x))
	}
	tower := c.Player.Spawn(0, at(r3.Vec{X: -10, Z: 4}), ecs.With(components.Eye{Range: 30}))
	monster := y.monster(north)
	y.expect(c, monster, false, "from a ward at the wall's foot")
	ecs.Get[components.Eye](y.Game.World(), tower).Height = 20
	y.expect(c, monster, true, "from high above it")
}

func TestCorpsesCamerasAndSpectatorsSeeNothing(t *testing.T) {
	y := openYard(t, game.Type{})
	viewer, monster := y.person(r3.Vec{X: 25}, 0), y.monster(northEast)
	y.expect(viewer.Client, monster, true, "alive")
	ecs.Remove[components.Hitbox](y.Game.World(), viewer.body)
	viewer.Player.Spawn(components.MayMove, at(northEast))
	y.expect(viewer.Client, monster, false, "dead, with a camera")

	spectator := y.Join(gametest.Spectating())
	spectator.Player.Spawn(components.MayMove|components.WhileSpectating, at(northEast))
	y.expect(spectator, monster, false, "to a spectator's camera")

	plain := y.Join()
	plain.Player.Spawn(components.MayMove, at(r3.Vec{X: 25}))
	y.expect(plain, monster, false, "to the camera of one who has yet to play")
}

func TestGroupsStillApply(t *testing.T) {
	y := openYard(t, game.Type{})
	viewer := y.person(south, 0)
	ghosts := ecs.With(components.Groups{"ghosts"})
	open, behind := y.monster(northEast, ghosts), y.monster(north, ghosts)
	y.Game.Reveal(open, time.Hour)
	y.expect(viewer.Client, open, false, "in view and revealed, but in a group")
	y.Game.Reveal(open, 0)
	viewer.Player.Subscribe("ghosts")
	y.expect(viewer.Client, open, true, "in view and subscribed")
	y.expect(viewer.Client, behind, false, "subscribed, but behind the wall")
}

func TestReveal(t *testing.T) {
	y := openYard(t, game.Type{Sight: game.Sight{Shared: true}})
	a, mate, rival := y.person(south, 1), y.person(south, 1), y.person(south, 2)
	monster := y.monster(north)
	heard := 0
	bot.On(a.Client.Client, shout, func(*bot.Entity, string) { heard++ })
	check := func(when string, want ...bool) {
		t.Helper()
		for i, p := range []person{a, mate, rival} {
			y.expect(p.Client, monster, want[i], fmt.Sprint(when, ", player ", i))
		}
	}
	y.Game.RevealTo(monster, time.Second, a.Player)
	shout.Send(y.Game.On(monster), "in the same tick")
	check("to one", true, false, false)
	y.Run(time.Second)
	check("after its time", false, false, false)
	y.Game.RevealToTeam(monster, time.Hour, 1)
	check("to a team", true, true, false)
	y.Game.Reveal(monster, time.Hour)
	check("to all", true, true, true)
	y.Game.Reveal(monster, 0)
	check("to a team again", true, true, false)
	if heard != 1 {
		t.Errorf("the event that came with the reveal arrived %d times", heard)
	}
}

func TestTwoDimensions(t *testing.T) {
	for name, flat := range map[string]game.Flat{"from above": {Unit: 16, YDown: true}, "from the side": {Unit: 16, YDown: true, Side: true}} {
		r := gametest.Open(t, game.Type{Name: "flat", Flat: flat, Sight: game.Sight{Range: 400}})
		y := &yard{Room: r, t: t}
		y.box(r3.Vec{X: 100}, r3.Vec{X: 16, Y: 300}, 0)
		c := r.Join()
		c.Player.Spawn(components.MayMove, at(r3.Vec{}), eye)
		thing := func(x float64) ecs.Entity { return r.Game.Spawn(at(r3.Vec{X: x}), hidden) }
		y.expect(c, thing(80), true, name+", before the wall")
		y.expect(c, thing(200), false, name+", behind it")
		y.expect(c, thing(-400), true, name+", at the range")
		y.expect(c, thing(-440), false, name+", past it")
	}
}

// Roll is the step of a set in which nothing moves.
func Roll(*step.Tick[struct{ Go bool }, struct{ Position r3.Vec }]) {}

func TestWhatCannotBeHiddenIsNamed(t *testing.T) {
	balls := game.NewSet("balls", Roll)
	for want, hide := range map[string]func(*yard) ecs.Entity{
		"it is Solid":         func(y *yard) ecs.Entity { return y.wall },
		"player's own entity": func(y *yard) ecs.Entity { return y.Join().Player.Entity() },
		"it is in a set": func(y *yard) ecs.Entity {
			ball := y.Game.Spawn(at(south))
			balls.Add(y.Game.On(ball), struct{ Position r3.Vec }{})
			return ball
		},
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("the room failed with %q, want %q", got, want)
				}
			}()
			y := openYard(t, game.Type{Schema: game.Schema{balls}})
			ecs.Set(y.Game.World(), hide(y), components.Hidden{})
			y.Sync()
		}()
	}
}

// An ordinary wall, 3.5 m high and 20 cm thick, parts two who stand against it, however they are moved.
func TestAnOrdinaryWallHidesEveryKindOfBody(t *testing.T) {
	kinds := map[string]func(y *yard, p *game.Player, parts ...ecs.Part) ecs.Entity{
		"a body": func(y *yard, p *game.Player, parts ...ecs.Part) ecs.Entity {
			return y.Game.Attach(p.Spawn(components.MayMove, parts...), scripts.SpeedLimit{Body: &character.Config{}}).Entity()
		},
		"a speed limit": func(y *yard, p *game.Player, parts ...ecs.Part) ecs.Entity {
			return y.Game.Attach(p.Spawn(components.MayMove, parts...), scripts.SpeedLimit{}).Entity()
		},
		"no limit": func(_ *yard, p *game.Player, parts ...ecs.Part) ecs.Entity {
			return p.Spawn(components.MayMoveUnchecked, parts...)
		},
		"inputs": func(y *yard, p *game.Player, parts ...ecs.Part) ecs.Entity {
			return y.Game.Attach(p.Spawn(0, parts...), scripts.Character{}).Entity()
		},
		"the server": func(_ *yard, p *game.Player, parts ...ecs.Part) ecs.Entity { return p.Spawn(0, parts...) },
	}
	for name, spawn := range kinds {
		t.Run(name, func(t *testing.T) {
			y := openYard(t, game.Type{Schema: game.Schema{scripts.Walk}})
			y.box(r3.Vec{X: 100, Y: 1.75}, r3.Vec{X: 20, Y: 3.5, Z: 0.2}, 0)
			a, b := y.Join(gametest.Over(gametest.Broadband())), y.Join(gametest.Over(gametest.Broadband()))
			first, second := spawn(y, a.Player, at(r3.Vec{X: 100, Z: -0.51}), hitbox, hidden), spawn(y, b.Player, at(r3.Vec{X: 100, Z: 0.51}), hitbox, hidden)
			y.Run(3 * time.Second)
			a.NeverTold(second)
			b.NeverTold(first)
		})
	}
}

func TestWhatSticksOutOfAHitboxIsSeen(t *testing.T) {
	y := openYard(t, game.Type{})
	y.box(r3.Vec{X: 100, Y: 1.75}, r3.Vec{X: 40, Y: 3.5, Z: 0.2}, 0)
	viewer, behind := y.person(r3.Vec{X: 100, Z: -10}, 0), r3.Vec{X: 100, Z: 3}
	plain, giraffe, lancer := y.monster(behind), y.monster(behind), y.monster(behind)
	ecs.Get[components.Hitbox](y.Game.World(), giraffe).Zones = &components.Zones{{Name: "head", Shape: collision.Sphere(0.3), Offset: r3.Vec{Y: 5}}}
	ecs.Get[components.Hidden](y.Game.World(), lancer).Margin = 3
	y.expect(viewer.Client, plain, false, "a plain hitbox")
	y.expect(viewer.Client, giraffe, true, "a zone above the wall")
	y.expect(viewer.Client, lancer, true, "a margin above it")
}

func TestRevealsAndDeathOutlastARestart(t *testing.T) {
	y := openYard(t, game.Type{Snapshot: game.Snapshot[struct{}]{Restore: func(*game.Room, struct{}) {}}})
	dead, scout := y.Join(), y.Join()
	corpse := dead.Player.Spawn(0, at(northEast), hitbox)
	scout.Player.Spawn(0, at(south), hitbox)
	marked, unmarked := y.monster(north), y.monster(north)
	y.expect(dead, unmarked, true, "alive")
	ecs.Remove[components.Hitbox](y.Game.World(), corpse)
	y.Game.RevealTo(marked, 5*time.Second, scout.Player)
	y.Run(time.Second)
	dead.ForgetTold()
	y.Restart()
	y.expect(scout, marked, true, "revealed, after the restart")
	y.Run(5 * time.Second)
	y.expect(scout, marked, false, "once the reveal has ended")
	scout.NeverTold(unmarked)
	dead.NeverTold(marked, unmarked)
}

func TestSettingsThatCouldNotWorkAreNamed(t *testing.T) {
	sound := game.NewSound("step", 20, 4)
	refused := func(want string, do func(*yard, *game.Player, ecs.Entity)) {
		t.Helper()
		defer func() {
			if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
				t.Errorf("the room failed with %q, want %q", got, want)
			}
		}()
		y := openYard(t, game.Type{Schema: game.Schema{sound, scripts.Walk, game.Stance}})
		p := y.Join().Player
		do(y, p, p.Spawn(0, at(south), hitbox))
		y.Run(time.Second)
	}
	refused("play it on a body", func(_ *yard, p *game.Player, _ ecs.Entity) { sound.Play(p) })
	refused("give it a Shape", func(y *yard, _ *game.Player, e ecs.Entity) {
		ecs.Get[components.Hitbox](y.Game.World(), e).Zones = &components.Zones{{Name: "head"}}
	})
	for _, height := range []float64{3, 0.2, -1} {
		config := character.Config{CrouchHeight: height}
		refused("CrouchHeight", func(y *yard, _ *game.Player, e ecs.Entity) { y.Game.Attach(e, scripts.Character{Config: config}) })
		refused("CrouchHeight", func(y *yard, p *game.Player, _ ecs.Entity) {
			y.Game.Attach(p.Spawn(components.MayMove, at(south)), scripts.SpeedLimit{Body: &config})
		})
	}
}
