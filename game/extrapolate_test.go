package game_test

import (
	"fmt"
	"math"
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
)

// spawnCruising spawns an entity that moves along x at 8 m/s.
func spawnCruising(r *game.Room, parts ...ecs.Part) ecs.Entity {
	e := r.Spawn(append(parts, ecs.With(components.At(0, 0, 0)))...)
	r.On(e).OnUpdate(0, func() { ecs.Get[components.Transform](r.World(), e).Position.X += 8.0 / 60 })
	return e
}

func TestWhichEntitiesAreExtrapolatedAndWhatStopsThem(t *testing.T) {
	const ms = time.Millisecond
	own := func(limit time.Duration) ecs.Part { return ecs.With(components.Extrapolate{Limit: limit}) }
	for name, c := range map[string]struct {
		limit time.Duration
		part  ecs.Part
		wall  bool    // a metre ahead of the last sync
		want  float64 // metres past that sync
	}{
		"none by default":           {0, ecs.Part{}, false, 0},
		"all with the type's limit": {250 * ms, ecs.Part{}, false, 1.5},
		"one with its own":          {250 * ms, own(100 * ms), false, 0.6},
		"one that is left out":      {250 * ms, own(0), false, 0},
		"only those that ask":       {game.PerEntity, ecs.Part{}, false, 0},
		"one that asks":             {game.PerEntity, own(500 * ms), false, 3},
		"a point at a wall":         {250 * ms, ecs.Part{}, true, 1},
		"a hitbox at a wall":        {250 * ms, ecs.With(components.Standing(0.4, 1.8)), true, 0.62},
		"a speed limit's body":      {250 * ms, ecs.With(components.SpeedLimit{Body: &character.Config{Radius: 0.3}}), true, 0.72},
		"a body of its own":         {game.PerEntity, ecs.With(components.Extrapolate{Limit: 250 * ms, Body: components.Standing(0.7, 2)}), true, 0.32},
		"a solid, which none stops": {250 * ms, ecs.With(components.Solid{Shape: collision.Sphere(1)}), true, 1.5},
	} {
		room := gametest.Open(t, game.Type{Name: "glide", Extrapolate: c.limit})
		client, e := room.Join(), spawnCruising(room.Game, c.part)
		room.Run(time.Second)
		seen := client.Entity(e)
		if c.wall {
			at := components.At(ecs.Get[components.Transform](room.Game.World(), e).Position.X+4*8.0/30+1.5, 0, 0)
			room.Game.Spawn(ecs.With(at), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 1, Y: 9, Z: 9})}))
			for seen.Latest().Position.X < at.Position.X-1.7 {
				room.Step()
			}
			c.want += at.Position.X - 1.5 - seen.Latest().Position.X
			if name == "a solid, which none stops" {
				c.want = 1.5
			}
		}
		client.Stall(time.Second)
		room.Run(900 * ms)
		if got := seen.Drawn().Position.X - seen.Latest().Position.X; math.Abs(got-c.want) > 0.04*max(c.want, 0.1) {
			t.Errorf("%s: it is drawn %.3f m past its last sync, want %.3f", name, got, c.want)
		}
	}
}

func TestAGuessComesBackWithNoJumpAndSnapsAtATeleport(t *testing.T) {
	score := game.NewProp[int32]("score")
	room := gametest.Open(t, game.Type{Name: "glide", Schema: game.Schema{score}, Extrapolate: 250 * time.Millisecond})
	client, e := room.Join(gametest.Over(gametest.Link{Delay: 40 * time.Millisecond, Jitter: 10 * time.Millisecond})), spawnCruising(room.Game)
	room.Run(2 * time.Second)
	seen := client.Entity(e)
	jumps := func(frames int) (count int) {
		for range frames {
			before := seen.Drawn().Position
			if room.Step(); r3.Norm(r3.Sub(seen.Drawn().Position, before)) > 3*8.0/60 {
				count++
			}
		}
		return count
	}
	// The longest outlasts the samples that are kept, and the server's patience.
	for _, stall := range []time.Duration{150 * time.Millisecond, 600 * time.Millisecond, 3 * time.Second} {
		client.Stall(stall)
		if n, behind := jumps(600), seen.Latest().Position.X-seen.Drawn().Position.X; n > 0 || behind > 1 {
			t.Errorf("after a stall of %v it jumped %d times, and is %.2f m behind", stall, n, behind)
		}
	}

	var told r3.Vec
	client.OnChange(func(e *bot.Entity, name string) {
		if name == "score" {
			told = e.Drawn().Position
		}
	})
	client.Stall(600 * time.Millisecond)
	room.Run(500 * time.Millisecond)
	score.Set(room.Game.On(e), 1)
	happened := ecs.Get[components.Transform](room.Game.World(), e).Position
	if room.Run(3 * time.Second); r3.Norm(r3.Sub(told, happened)) > 0.3 {
		t.Errorf("a callback found it at %v, and its news happened at %v", told, happened)
	}

	client.Stall(300 * time.Millisecond)
	room.Run(100 * time.Millisecond)
	room.Game.Teleport(e, r3.Vec{Z: 100})
	if n := jumps(120); n != 1 || seen.Drawn().Position.Z != 100 {
		t.Errorf("a teleport took %d jumps to %v", n, seen.Drawn().Position)
	}
}

func TestMistakesWithExtrapolationSayWhatToChange(t *testing.T) {
	for mentions, c := range map[string]struct{ kind, own time.Duration }{
		"set Type.Extrapolate to game.PerEntity": {0, time.Millisecond},
		"it must be from 1ms to 500ms, or 0":     {game.PerEntity, time.Second},
		"from 1ms to 500ms, or game.PerEntity":   {250, 0},
	} {
		expectPanic(t, mentions, func() {
			room := gametest.Open(fatalPanics{t}, game.Type{Name: "glide", Extrapolate: c.kind})
			spawnCruising(room.Game, ecs.With(components.Extrapolate{Limit: c.own}))
			room.Run(time.Second)
		})
	}
}

type fatalPanics struct{ *testing.T }

func (fatalPanics) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
