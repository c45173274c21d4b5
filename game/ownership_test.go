package game_test

import (
	"math"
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

// walk moves whatever a client controls, until the result is called.
func walk(c *gametest.Client, velocity r3.Vec) (stop func()) {
	c.OnStep(func(dt float64) {
		for _, e := range c.Controlled() {
			e.Control().Position = r3.Add(e.Control().Position, r3.Scale(dt, velocity))
		}
	})
	return func() { velocity = r3.Vec{} }
}

func TestATransferNeitherJumpsNorBlames(t *testing.T) {
	d := openDuel(t, props, slow)
	d.Game.Attach(d.entity, scripts.SpeedLimit{})
	walk(d.owner, r3.Vec{X: 8})
	walk(d.other, r3.Vec{Z: 8})
	d.owner.OnStep(func(float64) {
		if d.mine().Mine() {
			bot.Set(d.mine(), heat, 1)
		}
	})
	var last r3.Vec
	watch := func(span time.Duration) {
		for range span * 30 / time.Second {
			d.Sync()
			now := d.seen().Latest().Position
			expectNear(t, "the next sync", now, last, 0.35)
			last = now
		}
	}
	watch(time.Second)
	handedOverAt := d.scope.Transform().Position.X
	d.Game.Give(d.entity, d.other.Player, mayAll)
	watch(time.Second)
	if at := d.scope.Transform().Position; math.Abs(at.X-handedOverAt) > 1e-5 || at.Z < 7 || d.mine().Control() != nil {
		t.Errorf("after a handover at x = %v the entity is at %v, and the old owner's control is %v", handedOverAt, at, d.mine().Control())
	}
	d.Game.Give(d.entity, d.owner.Player, mayAll)
	watch(time.Second)

	d.Game.Give(d.entity, nil, 0)
	takenAt := d.scope.Transform().Position
	watch(time.Second)
	expectNear(t, "the server", d.scope.Transform().Position, takenAt, 0)
	expectNear(t, "the last owner", d.mine().Drawn().Position, takenAt, 0.009)
	expectEqual(t, "the owner that others see", d.seen().Owner(), components.Owner{})
	expectRules(t, d.Room)
}

func TestEntitiesGoWithTheirOwnerUnlessMarkedToStay(t *testing.T) {
	d := openDuel(t, nil, gametest.Link{})
	staying := d.owner.Player.Spawn(mayAll, ecs.With(components.At(1, 0, 0)))
	ecs.Get[components.Owner](d.Game.World(), staying).Stay = true
	var destroyed []ecs.Entity
	d.other.OnRemove(func(e *bot.Entity, gone bool) {
		if gone {
			destroyed = append(destroyed, e.ID())
		}
	})
	aliveOnLeave := false
	d.Game.OnLeave(func(*game.Player) { aliveOnLeave = d.scope.Transform() != nil })
	d.Sync()
	d.owner.Leave()
	d.settle()
	expectEqual(t, "the entity's life during OnLeave", aliveOnLeave, true)
	expectList(t, "the destroyed", destroyed, d.owner.Player.Entity(), d.entity)
	expectEqual(t, "the owner of what stayed", d.other.Entity(staying).Owner(), components.Owner{})
	expectList(t, "the players", d.Game.Players(), d.other.Player)
}

func TestADropIsNotADeparture(t *testing.T) {
	d := openDuel(t, nil, slow)
	var story []string
	tell := func(word string) func(*game.Player) { return func(*game.Player) { story = append(story, word) } }
	d.Game.OnDrop(tell("drop"))
	d.Game.OnResume(tell("resume"))
	d.Game.OnLeave(tell("leave"))
	connected := func() bool {
		status, _ := d.other.Entity(d.owner.Player.Entity()).Player()
		return status.Connected
	}

	d.owner.Drop()
	d.Run(19 * time.Second)
	expectEqual(t, "connected, while dropped", connected(), false)
	d.owner.Resume()
	d.mine().Control().Position.X = 2
	d.settle()
	d.expectAt(t, r3.Vec{X: 2})
	expectEqual(t, "connected, once back", connected(), true)

	d.owner.Resume() // before the server has noticed the loss
	d.owner.Drop()
	d.Run(21 * time.Second)
	expectList(t, "the hooks", story, "drop", "resume", "drop", "resume", "drop", "leave")
	expectEqual(t, "the entity", d.seen(), nil)
	d.owner.Resume()
	expectEqual(t, "the late resume", d.owner.Err.Code, "expired")
}

func TestRefusalsKicksAndClosingCarryTheirReasons(t *testing.T) {
	detached := false
	room := gametest.Open(t, game.Type{Name: "club", Schema: props, Setup: func(r *game.Room) {
		r.OnDetach(func() { detached = true })
		r.OnAdmit(func(a *game.Applicant) error {
			if a.Options["shoes"] == "muddy" {
				return &game.Error{Code: "muddy", Message: "wipe your feet"}
			}
			return nil
		})
	}})
	refused, kicked, last := room.Join(gametest.WithOptions(map[string]string{"shoes": "muddy"})), room.Join(), room.Join()
	kicked.Player.Kick("too loud")
	points.Set(room.Game, 7)
	room.Game.Close("closing time")
	room.Run(settling)
	expectList(t, "the errors", []bot.Error{*refused.Err, *kicked.Err, *last.Err},
		bot.Error{Code: "muddy", Message: "wipe your feet"}, bot.Error{Code: "kicked", Message: "too loud"}, bot.Error{Code: "room-closed", Message: "closing time"})
	expectEqual(t, "the last state", bot.Get(last.Room(), points), 7)
	expectEqual(t, "the room's scope ended", detached, true)
}

func TestATeleportSnapsAndDropsMovesInFlight(t *testing.T) {
	d := openDuel(t, nil, slow)
	d.Game.Attach(d.entity, scripts.SpeedLimit{})
	stop := walk(d.owner, r3.Vec{X: 8})
	d.settle()
	stop()
	d.Game.Teleport(d.entity, r3.Vec{Z: 50})
	for range 60 {
		d.Step()
		if z := d.seen().Drawn().Position.Z; z > 0.01 && z < 49.99 {
			t.Fatalf("the other player drew the entity on its way, at z = %v", z)
		}
	}
	d.expectAt(t, r3.Vec{Z: 50})
	expectRules(t, d.Room)
}

func TestASpeederIsCorrectedOnceForEachMetreHoweverTheyEase(t *testing.T) {
	for _, ease := range []time.Duration{0, 300 * time.Millisecond} {
		d := openDuel(t, nil, slow)
		d.Game.Attach(d.entity, scripts.SpeedLimit{})
		d.mine().Control().Ease = ease
		d.mine().Control().Position.X = 5
		d.Run(150 * time.Millisecond)
		state := *ecs.Get[components.CorrectionState](d.Game.World(), d.entity)
		allowed := d.scope.Transform().Position
		expectNear(t, "the last claim", state.ClientPosition, r3.Vec{X: 5}, 0)
		expectNear(t, "the claim with its corrections", r3.Add(state.ClientPosition, state.Unacknowledged), allowed, 1e-6)
		if allowed.X < 8.0/60 || allowed.X > 8.0/60+0.051 {
			t.Errorf("one step reached %v", allowed)
		}
		d.settle()
		d.expectAt(t, allowed)
		expectEqual(t, "the number of corrections", len(d.corrections), 1)
		expectNear(t, "what is unacknowledged", ecs.Get[components.CorrectionState](d.Game.World(), d.entity).Unacknowledged, r3.Vec{}, 0)
		expectRules(t, d.Room, "speed")
	}
}

func TestSmallMovesByTheServerAddUpToOneCorrection(t *testing.T) {
	d := openDuel(t, nil, slow)
	d.scope.Transform().Position.X += 0.03
	d.settle()
	expectEqual(t, "the corrections for 0.03 m", len(d.corrections), 0)
	d.scope.Transform().Position.X += 0.02
	d.settle()
	expectEqual(t, "the corrections for 0.05 m", len(d.corrections), 1)
	d.expectAt(t, r3.Vec{X: 0.05})
}

func TestTheMarkToStayOutlastsEveryChangeOfOwner(t *testing.T) {
	for name, letGo := range map[string]func(*duel, ecs.Entity){
		"given up":     func(d *duel, car ecs.Entity) { d.Game.Give(car, nil, 0) },
		"left behind":  func(d *duel, _ ecs.Entity) { d.owner.Leave() },
		"handed along": func(*duel, ecs.Entity) {},
	} {
		t.Run(name, func(t *testing.T) {
			d := openDuel(t, nil, gametest.Link{})
			car := d.owner.Player.Spawn(components.MayWrite, origin, ecs.With(components.Owner{Stay: true}))
			want := components.Owner{Player: d.owner.Player.Entity(), May: components.MayWrite, Stay: true}
			expectEqual(t, "the first owner", *ecs.Get[components.Owner](d.Game.World(), car), want)
			letGo(d, car)
			d.settle()
			d.Game.Give(car, d.other.Player, 0)
			d.other.Leave()
			d.settle()
			expectEqual(t, "whether the car is there", d.Game.World().Alive(car), true)
			expectEqual(t, "whether it has an Owner", ecs.Has[components.Owner](d.Game.World(), car), false)
		})
	}
}

func TestWhatIsSpawnedForALeavingPlayerGoesWithThem(t *testing.T) {
	d := openDuel(t, nil, gametest.Link{})
	p, before := d.owner.Player, d.Game.World().Len()
	ghosts := func() {
		p.Spawn(0, origin)
		d.Game.Spawn(origin, ecs.With(components.Owner{Player: p.Entity()}))
	}
	d.Game.OnLeave(func(*game.Player) {
		ghosts()
		d.Game.After(time.Second/2, ghosts)
	})
	d.scope.OnDetach(ghosts)
	d.Game.On(p.Entity()).OnDetach(ghosts)
	d.owner.Leave()
	d.settle()
	expectEqual(t, "the entities, less the player and their body,", d.Game.World().Len(), before-2)
}

func TestAComponentDoesNotMoveTheViewFromAHeroToTheirArrow(t *testing.T) {
	type poisoned struct{}
	for _, wait := range []time.Duration{0, time.Second} {
		room := gametest.Open(t, game.Type{Name: "view", Interest: game.Interest{Radius: 20}})
		c, tree := room.Join(), room.Game.Spawn(ecs.With(components.At(1, 0, 0)))
		hero := c.Player.Spawn(0, origin)
		c.Player.Spawn(0, ecs.With(components.At(150, 0, 0)))
		room.Run(wait)
		ecs.Set(room.Game.World(), hero, poisoned{})
		room.Run(time.Second)
		expectEqual(t, "whether the tree beside the hero is seen", c.Entity(tree) != nil, true)
	}
}
