package bot_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

var (
	fuse  = game.NewProp[int32]("fuse")
	bang  = game.NewEvent[int32]("bang")
	shoot = game.NewRequest[r3.Vec, bool]("shoot")

	// steadyLinks never stall, so nothing drawn over them holds still.
	steadyLinks = map[string]gametest.Link{
		"broadband": gametest.Broadband(),
		"far":       {Delay: 75 * time.Millisecond, Jitter: 10 * time.Millisecond},
	}
)

func openRange(t *testing.T, interest game.Interest) *gametest.Room {
	return gametest.Open(t, game.Type{Name: "range", Schema: game.Schema{fuse, bang, shoot}, Interest: interest, Setup: func(*game.Room) {}})
}

func spawnAt(r *game.Room, x float64) *game.Scope {
	return r.On(r.Spawn(ecs.With(components.At(x, 0, 0))))
}

// A sighting is how a client saw a shell: where it was drawn in each frame, and in each callback.
type sighting struct {
	path                     []float64
	armed, exploded, removed float64
}

const (
	perFrame = 0.5 // metres, at 30 m/s
	armedAt  = 5.0
)

// flyShell has the room fire a shell at a target, and returns how the client saw it.
func flyShell(room *gametest.Room, c *gametest.Client, target float64) *sighting {
	s, f := spawnAt(room.Game, 0), &sighting{}
	id := s.Entity()
	s.OnUpdate(0, func() {
		s.Transform().Position.X += perFrame
		switch s.Transform().Position.X {
		case armedAt:
			fuse.Set(s, 1)
		case target:
			bang.Send(s, 0)
			room.Game.Despawn(id)
		}
	})
	note := func(at *float64, e *bot.Entity) {
		if e.ID() == id {
			*at = e.Drawn().Position.X
		}
	}
	c.OnChange(func(e *bot.Entity, _ string) { note(&f.armed, e) })
	bot.On(c.Client, bang, func(e *bot.Entity, _ int32) { note(&f.exploded, e) })
	c.OnRemove(func(e *bot.Entity, _ bool) { note(&f.removed, e) })
	for range 61 { // odd, so that shells start on both ticks of a sync
		room.Step()
		if e := c.Entity(id); e != nil {
			f.path = append(f.path, e.Drawn().Position.X)
		}
	}
	return f
}

func TestAShellExplodesWhereItIsDrawn(t *testing.T) {
	for name, link := range steadyLinks {
		for _, immediate := range []bool{false, true} {
			room := openRange(t, game.Interest{})
			c := room.Join(gametest.Over(link))
			c.Immediate = immediate
			room.Run(3 * time.Second)
			var misses []float64
			hung := 0
			for range 20 {
				f := flyShell(room, c, 15)
				misses = append(misses, max(math.Abs(15-f.exploded), math.Abs(15-f.removed), math.Abs(armedAt-f.armed)))
				hung = max(hung, slices.IndexFunc(f.path, func(x float64) bool { return x != f.path[0] })-1)
			}
			t.Logf("%s, immediate %v: %.2f to %.2f m out, and still for up to %d frames", name, immediate, slices.Min(misses), slices.Max(misses), hung)
			if onTime := slices.Max(misses) < perFrame+0.01 && hung == 0; onTime == immediate {
				t.Errorf("%s: on time is %v with Immediate %v", name, onTime, immediate)
			}
		}
	}
}

// diary logs what a client is told, with the names that the test gives to entities.
func diary(c *gametest.Client, names map[ecs.Entity]string) *[]string {
	log := &[]string{}
	note := func(e *bot.Entity, what ...any) { *log = append(*log, names[e.ID()]+" "+fmt.Sprint(what...)) }
	c.OnAdd(func(e *bot.Entity) { note(e, "added with ", bot.Get(e, fuse)) })
	c.OnChange(func(e *bot.Entity, name string) {
		if name == "fuse" {
			note(e, "has ", bot.Get(e, fuse))
		}
	})
	bot.On(c.Client, bang, func(e *bot.Entity, n int32) { note(e, "says ", n) })
	c.OnRemove(func(e *bot.Entity, _ bool) { note(e, "removed") })
	return log
}

func expectTold(t *testing.T, log *[]string, want ...string) {
	t.Helper()
	if !slices.Equal(*log, want) {
		t.Errorf("the client was told %q, want %q", *log, want)
	}
	*log = nil
}

// stepToArrival steps until a client has the next sync, which it does not yet draw.
func stepToArrival(room *gametest.Room, c *gametest.Client) {
	for sent := room.Game.Tick(); c.Tick() <= sent; {
		room.Step()
	}
}

func TestOnlyWhatIsDrawnInThePastWaits(t *testing.T) {
	room := openRange(t, game.Interest{})
	c, crate := room.Join(), spawnAt(room.Game, 0)
	shoot.Handle(c.Player, func(*game.Call, r3.Vec) (bool, error) { return true, nil })
	room.Run(time.Second)
	own := room.Game.On(c.Player.Spawn(0, ecs.With(components.At(0, 0, 0))))
	log := diary(c, map[ecs.Entity]string{crate.Entity(): "crate", own.Entity(): "own", room.Game.Entity(): "room"})

	fuse.Set(crate, 1)
	bang.Send(crate, 1)
	bang.Send(own, 2)
	bang.Send(room.Game, 3)
	stepToArrival(room, c)
	expectTold(t, log, "own added with 0", "own says 2", "room says 3")
	if got := bot.Get(c.Entity(crate.Entity()), fuse); got != 0 {
		t.Errorf("the crate's value of %d can be read before it is drawn", got)
	}
	room.Run(time.Second)
	expectTold(t, log, "crate has 1", "crate says 1")
}

func TestWhatWaitsComesFirstWhenAnEntityBecomesThePlayers(t *testing.T) {
	room := openRange(t, game.Interest{})
	c, crate := room.Join(gametest.Over(gametest.Mobile())), spawnAt(room.Game, 0)
	room.Run(3 * time.Second)
	log := diary(c, map[ecs.Entity]string{crate.Entity(): "crate"})
	bang.Send(crate, 1)
	room.Sync()
	ecs.Set(room.Game.World(), crate.Entity(), components.Owner{Player: c.Player.Entity()})
	bang.Send(crate, 2)
	stepToArrival(room, c)
	expectTold(t, log, "crate says 1", "crate says 2")
}

func TestAnOwnerIsThereForAsLongAsTheirEntity(t *testing.T) {
	room := openRange(t, game.Interest{})
	c, other := room.Join(), room.Join()
	avatar := other.Player.Spawn(0, ecs.With(components.At(0, 0, 0)))
	room.Run(time.Second)
	other.Leave()
	room.Until(time.Second, func() bool {
		e := c.Entity(avatar)
		if e != nil && c.Entity(e.Owner().Player) == nil {
			t.Fatal("the avatar is drawn, and its owner has gone")
		}
		return e == nil
	})
}

func TestAClientThatDrawsNothingIsToldEverythingAsItArrives(t *testing.T) {
	room := openRange(t, game.Interest{})
	c, crate := room.Join(gametest.Over(gametest.Broadband())), spawnAt(room.Game, 0)
	room.Run(time.Second)
	heard := int32(0)
	bot.On(c.Client, bang, func(_ *bot.Entity, n int32) {
		if heard++; n != heard {
			t.Fatalf("event %d came as number %d", n, heard)
		}
	})
	for n := int32(1); n <= 300; n++ {
		c.Hidden = n > 10
		bang.Send(crate, n)
		stepToArrival(room, c)
		if n > 20 && heard != n {
			t.Fatalf("%d of %d events have been told", heard, n)
		}
	}
}

func TestWhatWaitsIsToldWhenTheLinkEndsAndNotAfterLeaving(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(*gametest.Client)
		want []string
	}{
		"dropped": {(*gametest.Client).Drop, []string{"crate says 1"}},
		"left":    {(*gametest.Client).Leave, nil},
	} {
		t.Run(name, func(t *testing.T) {
			room := openRange(t, game.Interest{})
			client, crate := room.Join(), spawnAt(room.Game, 0)
			room.Run(time.Second)
			log := diary(client, map[ecs.Entity]string{crate.Entity(): "crate"})
			bang.Send(crate, 1)
			stepToArrival(room, client)
			expectTold(t, log)
			c.end(client)
			room.Run(time.Second)
			expectTold(t, log, c.want...)
		})
	}
}

func TestNoCallbackRunsAfterOneLeaves(t *testing.T) {
	room := openRange(t, game.Interest{})
	c, crate := room.Join(), spawnAt(room.Game, 0)
	room.Run(time.Second)
	bot.On(c.Client, bang, func(*bot.Entity, int32) { c.Leave() })
	log := diary(c, map[ecs.Entity]string{crate.Entity(): "crate"})
	c.OnStep(func(float64) {
		if c.Err != nil {
			t.Error("a step ran after Leave")
		}
	})
	fuse.Set(crate, 1)
	bang.Send(crate, 1)
	bang.Send(crate, 2)
	room.Run(time.Second)
	expectTold(t, log, "crate has 1")
}

func TestAScaleThatFlipsSnaps(t *testing.T) {
	room := openRange(t, game.Interest{})
	c, sprite := room.Join(gametest.Over(gametest.Broadband())), spawnAt(room.Game, 0)
	room.Run(time.Second)
	sprite.Transform().Scale = r3.Vec{X: -1, Y: 2, Z: 1}
	var xs, ys []float64
	for range 30 {
		room.Step()
		scale := c.Entity(sprite.Entity()).Drawn().Scale
		xs, ys = append(xs, scale.X), append(ys, scale.Y)
	}
	if xs, ys = slices.Compact(xs), slices.Compact(ys); !slices.Equal(xs, []float64{1, -1}) || len(ys) < 3 {
		t.Errorf("x went through %v, and y through %v", xs, ys)
	}
}

// Each target is shot in the callback that adds it, or in the first step that sees it.
func TestAShotHitsWhatHasJustComeIntoView(t *testing.T) {
	starts := map[string]float64{"spawned": 0, "running into sight": -45}
	for name, start := range starts {
		for _, inCallback := range []bool{false, true} {
			room := openRange(t, game.Interest{Radius: 20, Cell: 10})
			c := room.Join(gametest.Over(gametest.Mobile()))
			c.Player.Spawn(0, ecs.With(components.At(0, 0, 0)))
			late := 0
			shoot.Handle(c.Player, func(call *game.Call, at r3.Vec) (bool, error) {
				_, hit := call.Rewind().Ray(r3.Add(at, r3.Vec{Y: 5}), at)
				if !hit && call.Rewind().TooOld { // a stall held the shot up for longer than MaxRewind
					late++
				}
				return hit, nil
			})
			room.Run(3 * time.Second)
			var target ecs.Entity
			var reply *bot.Reply[bool]
			fire := func() {
				if e := c.Entity(target); e != nil && reply == nil {
					reply = bot.Ask(c.Me(), shoot, e.Drawn().Position)
				}
			}
			if inCallback {
				c.OnAdd(func(*bot.Entity) { fire() })
			}
			c.OnStep(func(float64) { fire() })
			hits := 0
			for range 100 {
				target, reply = room.Game.Spawn(ecs.With(components.At(start, 0, 5)), ecs.With(components.Hitbox{Shape: collision.Sphere(0.1)})), nil
				s := room.Game.On(target)
				s.OnUpdate(0, func() { s.Transform().Position.X += perFrame / 2 })
				room.Until(5*time.Second, func() bool { return reply != nil && reply.Done })
				if reply.Value {
					hits++
				}
				room.Game.Despawn(target)
			}
			t.Logf("%s, in the callback %v: %d of 100 hit, and %d were too old", name, inCallback, hits, late)
			if hits+late != 100 || late > 10 {
				t.Errorf("%s, in the callback %v: %d shots missed", name, inCallback, 100-hits)
			}
		}
	}
}

func TestACallbackFindsAShellWhereItBurstWhateverBecameOfTheClient(t *testing.T) {
	for name, upset := range map[string]func(c *gametest.Client){
		"live":    func(*gametest.Client) {},
		"dropped": (*gametest.Client).Drop,
		"stalled": func(c *gametest.Client) { c.Stall(3 * time.Second) },
		"paused":  func(c *gametest.Client) { c.Paused = true },
		"hidden":  func(c *gametest.Client) { c.Hidden = true },
	} {
		for _, owned := range []bool{false, true} {
			room := openRange(t, game.Interest{})
			c := room.Join(gametest.Over(gametest.Broadband()))
			room.Run(time.Second)
			shell, runner := spawnAt(room.Game, -15), spawnAt(room.Game, -15)
			if owned {
				ecs.Set(room.Game.World(), shell.Entity(), components.Owner{Player: c.Player.Entity()})
			}
			runner.OnUpdate(0, func() { runner.Transform().Position.X += perFrame })
			shell.OnUpdate(0, func() {
				shell.Transform().Position.X += perFrame
				if shell.Transform().Position.X == 15 {
					bang.Send(shell, 0)
					room.Game.Despawn(shell.Entity())
				}
			})
			var seen []float64
			bot.On(c.Client, bang, func(e *bot.Entity, _ int32) {
				seen = append(seen, math.Round(e.Drawn().Position.X))
				if other := c.Entity(runner.Entity()); other.Latest().Position.X-other.Drawn().Position.X > 3 {
					t.Errorf("%s: another entity is drawn at %v, and is at %v", name, other.Drawn().Position, other.Latest().Position)
				}
			})
			c.OnRemove(func(e *bot.Entity, _ bool) { seen = append(seen, math.Round(e.Drawn().Position.X)) })
			room.Run(600 * time.Millisecond)
			upset(c)
			room.Run(2 * time.Second)
			c.Paused = false
			if c.Err != nil {
				c.Resume()
			}
			room.Run(3 * time.Second)
			if !slices.Equal(seen, []float64{15, 15}) {
				t.Errorf("%s, owned %v: it burst and went at %v, want 15", name, owned, seen)
			}
		}
	}
}
