package fog_test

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
	"github.com/umpire/umpire/scripts"
	"github.com/umpire/umpire/systems"
)

// steady is WiFi without its stalls.
var steady = gametest.Link{Delay: 40 * time.Millisecond, Jitter: 15 * time.Millisecond}

// walk moves a person by the controller, with the input that a function gives at each step.
func (p person) walk(input func(at r3.Vec) character.Input) {
	p.OnStep(func(dt float64) {
		for _, e := range p.Controlled() {
			k := e.Control()
			state := character.State{Position: k.Position, Velocity: k.Velocity}
			character.Config{}.Step(p.Level(), &state, input(k.Position), dt)
			k.Position, k.Velocity = state.Position, state.Velocity
		}
	})
}

// pacing runs back and forth along x between two places, and rests at the first for a while.
func pacing(from, to float64) func(r3.Vec) character.Input {
	way, rest := float32(1), 0
	return func(at r3.Vec) character.Input {
		switch {
		case at.X >= to:
			way = -1
		case at.X <= from && way < 0:
			way, rest = 1, 47
		}
		rest--
		if rest > 0 {
			return character.Input{}
		}
		return character.Input{X: way}
	}
}

// watch runs for a time, and fails if in any frame a target was in plain view of a client's drawn eye and not drawn.
// It takes the target where the server now has it, which is ahead of where it would be drawn. The target must also come and go.
func (y *yard) watch(c *gametest.Client, eye, target ecs.Entity, d time.Duration) {
	y.t.Helper()
	late, plain, unsent := 0, 0, 0
	for end := y.Game.Now() + d; y.Game.Now() < end; {
		y.Step()
		own := c.Entity(eye)
		if own == nil {
			continue
		}
		from, feet := r3.Add(own.Drawn().Position, r3.Vec{Y: 1.6}), y.transform(target).Position
		inView := false
		for _, part := range []r3.Vec{{Y: 1.75}, {X: 0.39, Y: 1}, {X: -0.39, Y: 1}, {Y: 0.1}} {
			_, blocked := y.Game.Level().For(collision.Sight).Ray(from, r3.Add(feet, part))
			inView = inView || !blocked
		}
		switch drawn := c.Entity(target) != nil; {
		case inView && !drawn:
			late++
		case inView:
			plain++
		case !drawn:
			unsent++
		}
	}
	if late > 0 || plain == 0 || unsent == 0 {
		y.t.Errorf("it was late in %d frames, drawn in plain view in %d, and not sent in %d", late, plain, unsent)
	}
}

func TestNobodyAppearsLate(t *testing.T) {
	// From here the wall's end is the edge of sight for one who is far to its north.
	corner, far := r3.Vec{X: -9, Z: 3.5}, r3.Vec{X: -2, Z: 40}
	cases := map[string]func(y *yard, over gametest.JoinOption){
		"the viewer peeks": func(y *yard, over gametest.JoinOption) {
			viewer := y.person(corner, 0, over)
			viewer.walk(pacing(-9, 3))
			y.watch(viewer.Client, viewer.body, y.monster(far), 10*time.Second)
		},
		"the target peeks": func(y *yard, over gametest.JoinOption) {
			viewer, other := y.person(r3.Vec{X: -2, Z: -30}, 0, over), y.person(r3.Vec{X: -9, Z: 6.5}, 0, over)
			other.walk(pacing(-9, 3))
			y.watch(viewer.Client, viewer.body, other.body, 10*time.Second)
		},
		"the viewer's inputs move it": func(y *yard, over gametest.JoinOption) {
			c, input := y.Join(over), pacing(-12, 4)
			body := c.Player.Spawn(0, at(corner), hitbox)
			y.Game.Attach(body, scripts.Character{Config: character.Config{Speed: 14}})
			bot.Predict(c.Client, scripts.Walk, func(_ *bot.Entity, s scripts.WalkState) scripts.WalkInput {
				return scripts.WalkInput{X: input(s.Position).X}
			})
			y.watch(c, body, y.monster(far), 10*time.Second)
		},
		"the server moves the target": func(y *yard, over gametest.JoinOption) {
			viewer, monster := y.person(r3.Vec{X: -2, Z: -30}, 0, over), y.monster(r3.Vec{X: -6, Z: 6.5})
			y.Game.AddSystem("swing", systems.Gameplay, func(r *game.Room) {
				y.transform(monster).Position.X = -2 - 6*math.Cos(2*r.Now().Seconds())
			})
			y.watch(viewer.Client, viewer.body, monster, 10*time.Second)
		},
		"the viewer jumps": func(y *yard, over gametest.JoinOption) {
			y.box(r3.Vec{X: 100, Y: 1.4, Z: 1}, r3.Vec{X: 60, Y: 2.8, Z: 0.5}, 0)
			viewer, steps := y.person(r3.Vec{X: 100}, 0, over), 0
			viewer.walk(func(r3.Vec) character.Input {
				steps++
				return character.Input{Jump: steps%101 == 0}
			})
			monster := y.monster(r3.Vec{X: 100, Z: 30})
			y.Game.After(4*time.Second, func() { y.Game.Teleport(monster, r3.Vec{X: 100, Y: -30, Z: 3}) })
			y.watch(viewer.Client, viewer.body, monster, 5*time.Second)
		},
		"the viewer is pushed": func(y *yard, over gametest.JoinOption) {
			viewer := y.person(corner, 0, over)
			viewer.walk(func(r3.Vec) character.Input { return character.Input{} })
			y.Game.After(time.Second, func() { y.Game.Push(viewer.body, r3.Vec{X: 45}) })
			y.watch(viewer.Client, viewer.body, y.monster(far), 3*time.Second)
		},
		"a platform carries the viewer": func(y *yard, over gametest.JoinOption) {
			platform := y.box(r3.Vec{X: -14, Y: 0.2, Z: 2}, r3.Vec{X: 4, Y: 0.4, Z: 4}, 0)
			viewer := y.person(r3.Vec{X: -14, Y: 0.41, Z: 3}, 0, over)
			viewer.walk(func(r3.Vec) character.Input { return character.Input{} })
			y.Run(time.Second)
			y.Game.AddSystem("drive", systems.Gameplay, func(r *game.Room) { y.transform(platform).Position.X += 20 * r.Delta() })
			y.watch(viewer.Client, viewer.body, y.monster(far), 2*time.Second)
		},
		"the viewer dashes": func(y *yard, over gametest.JoinOption) {
			viewer := y.person(r3.Vec{X: -15, Z: 3.5}, 0, over)
			y.Game.Attach(viewer.body, scripts.SpeedLimit{Body: &character.Config{}, Modes: []components.Mode{{Name: "dash", Max: 40, Locked: true}}})
			y.Run(time.Second)
			y.Game.Grant(viewer.body, "dash", 2*time.Second)
			monster, steps := y.monster(far), 0
			viewer.OnStep(func(dt float64) {
				steps++
				if k := viewer.Controlled()[0].Control(); steps > 30 && k.Position.X < 5 {
					k.Mode, k.Position.X = "dash", k.Position.X+39*dt
				}
			})
			y.watch(viewer.Client, viewer.body, monster, 2*time.Second)
		},
		"the room's first dash is granted by a call": func(y *yard, over gametest.JoinOption) {
			viewer := y.person(r3.Vec{X: -5, Z: 3.5}, 0, over)
			s := y.Game.Attach(viewer.body, scripts.SpeedLimit{Body: &character.Config{Speed: 4}, Modes: []components.Mode{{Name: "dash", Max: 30, Locked: true}}})
			poke.Handle(s, func(*game.Call, struct{}) (ecs.Entity, error) {
				y.Game.Grant(viewer.body, "dash", time.Second)
				return ecs.Entity{}, nil
			})
			y.Run(time.Second)
			monster, steps := y.monster(far), 0
			viewer.OnStep(func(dt float64) {
				steps++
				if steps == 30 {
					bot.Ask(viewer.Entity(viewer.body), poke, struct{}{})
				}
				if k := viewer.Controlled()[0].Control(); steps > 30 && k.Position.X < 5 {
					k.Mode, k.Position.X = "dash", k.Position.X+29*dt
				}
			})
			y.Game.After(1500*time.Millisecond, func() { y.Game.Teleport(monster, r3.Vec{Y: -30}) })
			y.watch(viewer.Client, viewer.body, monster, 2*time.Second)
		},
		"the viewer teleports": func(y *yard, over gametest.JoinOption) {
			viewer := y.person(south, 0, over)
			y.Game.After(time.Second, func() { y.Game.Teleport(viewer.body, northEast) })
			y.watch(viewer.Client, viewer.body, y.monster(north), 2*time.Second)
		},
		"the viewer respawns": func(y *yard, over gametest.JoinOption) {
			viewer, monster := y.person(south, 0, over), y.monster(north)
			y.Run(time.Second)
			y.Game.Despawn(viewer.body)
			body := viewer.Player.Spawn(components.MayMove, at(northEast), hitbox)
			y.Game.After(time.Second, func() { y.Game.Teleport(body, south) })
			y.watch(viewer.Client, body, monster, 2*time.Second)
		},
	}
	for name, play := range cases {
		for link, over := range map[string]gametest.Link{"broadband": gametest.Broadband(), "wifi": steady} {
			t.Run(fmt.Sprint(name, " on ", link), func(t *testing.T) {
				play(openYard(t, game.Type{Schema: game.Schema{scripts.Walk}}), gametest.Over(over))
			})
		}
	}
}

// A cheat that claims to draw far behind, or stops acknowledging, is sent what it could see from MaxDelay's run away, and no more.
func TestFeignedLagGainsABoundedLook(t *testing.T) {
	lies := map[string]func(gametest.Op) []gametest.Op{
		"honest": func(op gametest.Op) []gametest.Op { return []gametest.Op{op} },
		"a long buffer": func(op gametest.Op) []gametest.Op {
			if ack, ok := op.(gametest.Ack); ok {
				ack.Delay = 10 * time.Second
				op = ack
			}
			return []gametest.Op{op}
		},
		"no acknowledgements": func(op gametest.Op) []gametest.Op {
			if _, ok := op.(gametest.Ack); ok {
				return nil
			}
			return []gametest.Op{op}
		},
	}
	for name, lie := range lies {
		for _, most := range []time.Duration{250 * time.Millisecond, 500 * time.Millisecond} {
			y := openYard(t, game.Type{Sight: game.Sight{Range: 20, MaxDelay: most}})
			viewer := y.person(r3.Vec{Z: -100}, 0)
			viewer.OnStep(func(float64) {
				for _, e := range viewer.Controlled() {
					e.Control().Rotation = components.Yaw(y.Game.Now().Seconds())
				}
			})
			y.Run(time.Second)
			viewer.Hostile().Rewrite = lie
			gain := 8 * (most.Seconds() + 1.0/30) // metres
			const target = 0.4 + 0.4              // its radius, and its own look-ahead
			within, beyond := y.monster(r3.Vec{X: 20 + gain, Z: -100}), y.monster(r3.Vec{X: 20.05 + gain + target, Z: -100})
			y.Run(3 * time.Second)
			if viewer.Told(within) != (name != "honest") || viewer.Told(beyond) {
				t.Errorf("%s with a MaxDelay of %v: told of one within the bound %v, and of one beyond it %v", name, most, viewer.Told(within), viewer.Told(beyond))
			}
		}
	}
}
