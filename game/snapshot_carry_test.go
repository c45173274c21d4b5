package game_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/snapshot"
	"github.com/umpire/umpire/scripts"
)

func TestAScriptSetsTheFieldsThatASnapshotLeavesOut(t *testing.T) {
	type Brain struct {
		Anger int
		Think *game.Timer `snapshot:"-" umpire:"-"`
	}
	mind, note := game.NewProp[Brain]("mind"), game.NewProp[string]("note")
	room := gametest.Open(t, portable(nil, func(r *game.Room) {
		note.Set(r, "first")
		r.Attach(r.Entity(), game.ScriptFunc(func(s *game.Scope) {
			fresh := Brain{Anger: 1, Think: s.Every(time.Second, func() {})}
			ecs.Set(r.World(), s.Entity(), fresh)
			mind.Set(s, fresh)
			note.Set(s, "second")
		}))
	}, game.Carry[Brain]("brain"), game.CarryProp(mind)))
	ecs.Get[Brain](room.Game.World(), room.Game.Entity()).Anger = 7
	mind.Set(room.Game, Brain{Anger: 7})
	room.Restart()
	r := room.Game
	for _, got := range []Brain{*ecs.Get[Brain](r.World(), r.Entity()), mind.Get(r)} {
		if got.Anger != 7 || got.Think == nil {
			t.Errorf("got %+v, want an anger of 7 and a timer", got)
		}
	}
	if got := note.Get(r); got != "second" {
		t.Errorf("the property that is not carried is %q", got)
	}
}

func TestAComponentHoldsNoPlayerWhoHasGone(t *testing.T) {
	type Grudge struct {
		Target *game.Player
		Wounds map[*game.Player]int
	}
	kind := portable(nil, unchanged, game.Carry[Grudge]("grudge"))
	room := gametest.Open(t, kind)
	c := room.Join()
	grudge := func(r *game.Room) *Grudge { return ecs.Get[Grudge](r.World(), r.Entity()) }
	ecs.Set(room.Game.World(), room.Game.Entity(), Grudge{c.Player, map[*game.Player]int{c.Player: 3}})
	room.Restart()
	if got := grudge(room.Game); got.Target != c.Player || got.Wounds[c.Player] != 3 {
		t.Errorf("with the player seated: %+v", got)
	}
	if got := grudge(gametest.Open(t, kind, gametest.FromSnapshot(room.Snapshot())).Game); got.Target != nil || len(got.Wounds) > 0 {
		t.Errorf("with the player gone: %+v", got)
	}
}

func TestANamedTimerRepeatsAtTheNewBuildsPeriod(t *testing.T) {
	for period, want := range map[time.Duration][]uint64{500 * time.Millisecond: {60, 90, 120, 150, 180}, 2 * time.Second: {60, 180}} {
		var fired []uint64
		build := func(period time.Duration) game.Type {
			return portable(nil, func(r *game.Room) { r.Every(period, func() { fired = append(fired, r.Tick()) }).Named("wave") })
		}
		room := gametest.Open(t, build(time.Second))
		room.Run(700 * time.Millisecond)
		room.RestartAs(build(period))
		room.Run(2500 * time.Millisecond)
		if !slices.Equal(fired, want) {
			t.Errorf("every %v, it fired at ticks %v, want %v", period, fired, want)
		}
	}
}

func TestAStunEndsOnTimeAfterARestart(t *testing.T) {
	var body ecs.Entity
	room := gametest.Open(t, portable(nil, func(r *game.Room) {
		var release func()
		if !r.Keep("body", &body) {
			body = r.Spawn(ecs.With(components.At(0, 0, 0)))
			r.On(body).After(time.Second, r.Freeze(body)).Named("stun")
		} else if r.On(body).Continue("stun", func() { release() }) != nil {
			release = r.Freeze(body)
		}
	}))
	var frozen []bool
	for range 3 {
		room.Run(400 * time.Millisecond)
		room.Restart()
		frozen = append(frozen, slices.Contains(game.Internals(host.Door{}).Wiring(room.Game), host.Wire{Entity: body, What: "a freeze"}))
	}
	if fmt.Sprint(frozen) != "[true true false]" {
		t.Errorf("frozen: %v", frozen)
	}
}

func TestARestartRefillsNoQuotaOfSpawns(t *testing.T) {
	build := game.NewRPC[struct{}]("build")
	kind := portable(game.Schema{build}, func(r *game.Room) {
		build.Handle(r, func(*game.Call, struct{}) error {
			for range 64 {
				r.Spawn()
			}
			return nil
		})
	})
	room := gametest.Open(t, kind)
	c := room.Join()
	accepted := func() (n int) {
		for ; n < 1000; n++ {
			reply := bot.Call(c.Room(), build, struct{}{})
			room.Until(time.Second, func() bool { return reply.Done })
			if reply.Err != nil {
				break
			}
		}
		return n
	}
	before := accepted()
	room.Restart()
	if after := accepted(); before < 3 || before == 1000 || after != 1 { // by which the room learns that the call spawns
		t.Errorf("%d calls were accepted before the restart, and %d after it", before, after)
	}
}

// CheckSnapshots resets the framework's own state in both of its runs, so it would not notice what is written and never read.
func TestARestoredRoomWritesTheSnapshotThatItCameFrom(t *testing.T) {
	data := busyYard(t).Snapshot()
	room, err := reopen(t, playground(6), data)
	if err != nil {
		t.Fatal(err)
	}
	again, err := room.Snapshot(true)
	if err != nil {
		t.Fatal(err)
	}
	before, _ := snapshot.Open(data)
	after, _ := snapshot.Open(again)
	for _, d := range snapshot.Diff(before, after, 100) {
		path := strings.Join(d.Path, ".")
		// As at any resume, an owner begins a new epoch from where the server has them, and the ground is looked for again.
		if !strings.Contains(path, "$correction") && !strings.HasSuffix(path, ".epoch") && !strings.HasSuffix(path, "flight.known") {
			t.Errorf("%v %s was %s, and is %s", d.Entity, path, d.A, d.B)
		}
	}
}

// A slow shot strikes a crouching head in smoke, and flies on through another as the room restarts.
func TestWhatIsHiddenStaysSoThroughARestart(t *testing.T) {
	var struck []string
	kind := portable(game.Schema{yardGun, game.Stance}, func(r *game.Room) {
		hit := func(_ *scripts.Shot, hit game.Hit) { struck = append(struck, fmt.Sprint(hit.Entity, " ", hit.Zone)) }
		ecs.NewQuery[components.Eye](r.World()).Each(func(e ecs.Entity, _ *components.Eye) {
			r.Attach(e, scripts.Weapon{Trigger: yardGun, Speed: 10, Muzzle: 0.8, OnHit: hit, OnWall: hit})
		})
	})
	room := gametest.Open(t, kind)
	shooter, caster := room.Join(), room.Join(gametest.Spectating())
	caster.Player.SetView(game.View{All: true})
	r, crouched := room.Game, components.Standing(0.4, 1.8)
	crouched.Crouch, crouched.Zones = 0.5, &components.Zones{{Name: "head", Shape: collision.Sphere(0.2), Offset: r3.Vec{Y: 1.6}}}
	r.Spawn(ecs.With(components.At(0, 0, 5)), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 200, Y: 100, Z: 1}), Blocks: collision.Sight}))
	lurk := func(x, z float64) ecs.Entity {
		return r.Spawn(ecs.With(components.At(x, 0, z)), ecs.With(crouched), ecs.With(components.Hidden{}), ecs.With(components.Stance{Crouched: true}))
	}
	victim, behind, marked := lurk(0, 10), lurk(0, 25), lurk(9, 10)
	body := shooter.Player.Spawn(0, ecs.With(components.At(0, 0, 0)), ecs.With(components.Standing(0.4, 1.8)), ecs.With(components.Eye{Height: 1.6}))
	r.RevealTo(marked, 6*time.Second, shooter.Player)
	fire := func() {
		room.Restart()
		room.Run(300 * time.Millisecond)
		bot.Ask(shooter.Entity(body), yardGun.Fire, game.Aim{Direction: r3.Vec{Z: 1}})
		room.Run(1400 * time.Millisecond)
	}
	fire()
	fire()
	if shooter.Entity(marked) == nil || caster.Entity(victim) == nil {
		t.Error("the reveal or the caster's view was lost")
	}
	room.Run(4 * time.Second)
	if shooter.Entity(marked) != nil {
		t.Error("the reveal did not end")
	}
	shooter.NeverTold(victim, behind)
	if head := fmt.Sprint(victim, " head"); !slices.Equal(struck, []string{head, head}) || !ecs.Get[components.Stance](room.Game.World(), victim).Crouched {
		t.Errorf("the shots struck %q, want %q twice, still crouching", struck, head)
	}
}

func TestAShotThatASnapshotHasOnlyPartOfIsRemoved(t *testing.T) {
	good := busyYard(t).Snapshot()
	for _, part := range []string{"shot", "rewind"} {
		room, err := reopen(t, playground(6), snapshot.Seal(snapshot.Swap(bytes.Clone(good), part, "other")))
		if err != nil {
			t.Fatal(err)
		}
		room.Step()
		if left := ecs.NewQuery[components.NoFollow](game.Internals(host.Door{}).RoomOf(room).World()).Count(); left > 0 {
			t.Errorf("with no %q, %d shots are left", part, left)
		}
	}
}

func TestAShotThatOnFireGaveAnotherRewindLandsAfterARestart(t *testing.T) {
	hits := 0
	room := gametest.Open(t, portable(game.Schema{yardGun}, func(r *game.Room) {
		ecs.NewQuery[components.Eye](r.World()).Each(func(e ecs.Entity, _ *components.Eye) {
			r.Attach(e, scripts.Weapon{
				Trigger: yardGun, Speed: 10,
				OnFire: func(s *scripts.Shot) { s.Rewind = r.Rewind(r.Now()) },
				OnHit:  func(*scripts.Shot, game.Hit) { hits++ },
			})
		})
	}))
	c := room.Join()
	body := c.Player.Spawn(0, ecs.With(components.At(0, 0, 0)), ecs.With(components.Eye{}))
	room.Game.Spawn(ecs.With(components.At(0, 0, 20)), ecs.With(components.Standing(0.4, 1.8)))
	room.Restart()
	room.Run(300 * time.Millisecond)
	bot.Ask(c.Entity(body), yardGun.Fire, game.Aim{Direction: r3.Vec{Z: 1}})
	room.Run(time.Second)
	room.Restart()
	room.Run(2 * time.Second)
	if hits != 1 {
		t.Errorf("%d hits", hits)
	}
}
