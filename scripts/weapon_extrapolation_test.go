package scripts_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

// openGuessing is a gallery that extrapolates, with the oracle watching.
func openGuessing(t *testing.T, limit time.Duration, w scripts.Weapon) *gallery {
	t.Helper()
	return openGalleryOf(t, game.Type{Extrapolate: limit}, gametest.Link{Delay: 20 * time.Millisecond}, w)
}

// mover adds a target that follows a path in the server's time, and lets the client get used to it.
func (g *gallery) mover(path func(t float64) r3.Vec, parts ...ecs.Part) ecs.Entity {
	start := g.Game.Now()
	e := g.Game.Spawn(append(parts, ecs.With(components.Transform{Position: path(0)}), ecs.With(components.Standing(0.4, 1.8)))...)
	g.Game.On(e).OnUpdate(0, func() {
		ecs.Get[components.Transform](g.Game.World(), e).Position = path((g.Game.Now() - start).Seconds())
	})
	g.Run(time.Second)
	return e
}

// weaving runs across the range at up to 8 m/s, and hops.
func weaving(t float64) r3.Vec {
	return r3.Vec{X: 3 * math.Sin(8*t/3), Y: math.Abs(math.Sin(5 * t)), Z: 10}
}

func TestAShotIsJudgedAgainstWhatWasDrawn(t *testing.T) {
	for _, stall := range []time.Duration{100 * time.Millisecond, 300 * time.Millisecond, 600 * time.Millisecond} {
		t.Run(stall.String(), func(t *testing.T) {
			g := openGuessing(t, game.PerEntity, scripts.Weapon{Hitscan: true, Cooldown: 50 * time.Millisecond})
			g.slab(r3.Vec{Y: -1}, r3.Vec{X: 50, Y: 2, Z: 50})
			g.slab(r3.Vec{X: 4, Z: 10}, r3.Vec{X: 1, Y: 9, Z: 2})
			targets := []ecs.Entity{g.mover(weaving), g.mover(weaving, ecs.With(components.Extrapolate{Limit: 400 * time.Millisecond}))}
			var drawn [][2]r3.Vec // by shot
			g.client.OnStep(func(float64) {
				if g.gun.Fire(g.shooter, r3.Vec{Y: 1}) != nil {
					drawn = append(drawn, [2]r3.Vec{g.client.Entity(targets[0]).Drawn().Position, g.client.Entity(targets[1]).Drawn().Position})
				}
			})
			var judged, guessed, apart int
			for i := range 4 * 600 {
				if i%600 == 0 {
					g.client.Stall(stall)
				}
				for g.Step(); judged < len(g.shots); judged++ {
					shot := g.shots[judged]
					if shot.Rewind.TooOld {
						continue
					}
					want := drawn[shot.ID-1]
					for e, hitbox := range shot.Rewind.Hitboxes() {
						at := want[map[ecs.Entity]int{targets[1]: 1}[e]]
						if miss := r3.Norm(r3.Sub(hitbox.Position, r3.Add(at, r3.Vec{Y: 0.9}))); miss > 0.02 {
							t.Fatalf("shot %d, which guessed %v, had %v %.3f m from where it was drawn", shot.ID, shot.Rewind.Guessed(), e, miss)
						}
					}
					if shot.Rewind.Guessed() > 0 {
						guessed++
					}
					if r3.Norm(r3.Sub(want[0], want[1])) > 0.2 {
						apart++
					}
				}
			}
			if guessed < 8 || apart < 4 {
				t.Errorf("only %d shots were at guesses, and %d of them well away from the samples", guessed, apart)
			}
		})
	}
}

func TestAGuessAtALifeThatHasEndedMisses(t *testing.T) {
	g := openGuessing(t, 250*time.Millisecond, scripts.Weapon{Hitscan: true})
	target := g.dummy(10, 2)
	g.client.Stall(250 * time.Millisecond)
	g.Run(50 * time.Millisecond)
	g.Game.Teleport(target, r3.Vec{Z: 11}) // still in the line of fire, and before the moment that is drawn
	g.Run(180 * time.Millisecond)
	if hit := g.shoot(downrange); hit.Entity == target || g.shots[0].Rewind.Guessed() == 0 {
		t.Errorf("a shot that guessed %v struck %+v", g.shots[0].Rewind.Guessed(), hit)
	}
	if hit := g.shoot(downrange); hit.Entity != target {
		t.Errorf("the next struck %+v", hit)
	}
}

func TestAProjectileMeetsAGuessOnlyWhileItLasts(t *testing.T) {
	for speed, hits := range map[float64]bool{500: true, 8: false} {
		t.Run(fmt.Sprint(speed, " m/s"), func(t *testing.T) {
			g := openGuessing(t, 250*time.Millisecond, scripts.Weapon{Speed: speed})
			// It steps aside as the stall begins, and is drawn standing.
			target := g.mover(func(t float64) r3.Vec { return r3.Vec{X: min(max(t-1.02, 0)*20, 2), Z: 10} })
			g.client.Stall(300 * time.Millisecond)
			g.Run(280 * time.Millisecond)
			if hit := g.shoot(downrange); (hit.Entity == target) != hits {
				t.Errorf("it struck %+v", hit)
			}
		})
	}
}
