package scripts

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

// carrier returns the body that holds a weapon, which may be its own entity, and the muzzle's height over that body's feet.
func (w *Weapon) carrier(s *game.Scope) (body *game.Scope, height float64) {
	r := s.Room()
	body = s
	for parent := r.Parent(s.Entity()); !parent.IsZero(); parent = r.Parent(parent) {
		body = r.On(parent)
	}
	if body == s || s.Transform() == nil || body.Transform() == nil {
		return body, w.Muzzle
	}
	return body, w.Muzzle + (s.Transform().Position.Y - body.Transform().Position.Y)
}

// drop returns how far the muzzle comes down when its carrier crouches, so that the owner's page can start a shot there.
func (w *Weapon) drop(s *game.Scope) float64 {
	body, height := w.carrier(s)
	r := s.Room()
	if ecs.Get[components.Stance](r.World(), body.Entity()) == nil {
		return 0
	}
	var config character.Config
	if limit := ecs.Get[components.SpeedLimit](r.World(), body.Entity()); limit != nil && limit.Body != nil {
		config = *limit.Body
	} else if walk := Walk.State(body); walk != nil {
		config = walk.Config
	} else if run := Run.State(body); run != nil {
		config = run.Config
	}
	config = config.WithDefaultsFor(r.Flat())
	low, _ := config.Posed(nil, r3.Vec{}, false, true)
	if !(low.Height < config.Height) {
		return 0
	}
	return math.Round(height*(1-low.Height/config.Height)*1024) / 1024 // or a held weapon's rounding would be news at each sync
}

// settle takes in what OnFire has made of a shot that was aimed in a direction, and spreads it.
func (f *flight) settle(aim r3.Vec) {
	shot, flat := f.Shot, f.room.Flat()
	if flat.On() {
		shot.Origin.Z, shot.Direction.Z = f.position.Z, 0
	}
	if length := r3.Norm(shot.Direction); !(length > 1e-9 && length+r3.Norm(shot.Origin)+math.Abs(shot.Spread) < 1e12) {
		panic(fmt.Sprintf("umpire: OnFire left a shot with the Origin %v, Direction %v and Spread %v: they must be finite, and the Direction not zero",
			shot.Origin, shot.Direction, shot.Spread))
	}
	if shot.Direction != aim {
		shot.Direction = r3.Unit(shot.Direction)
	}
	if shot.Spread > 0 {
		shot.Direction = stray(f.room.Rand(), shot.Direction, min(shot.Spread, math.Pi), flat.On())
	}
	moved := shot.Origin != f.position
	f.position = shot.Origin
	t := ecs.Get[components.Transform](f.room.World(), shot.Projectile)
	if t != nil && moved {
		t.Position = shot.Origin
	}
	if t != nil && shot.Direction != aim {
		f.Trigger.Course.Set(f.room.On(shot.Projectile), shot.Direction)
	}
}

// stray returns any direction within an angle of another, each as likely as the rest. In a flat room it stays in the plane.
func stray(random *rand.Rand, aim r3.Vec, angle float64, flat bool) r3.Vec {
	if flat {
		return r3.Rotate(aim, angle*(2*random.Float64()-1), r3.Vec{Z: 1})
	}
	side := r3.Cross(aim, r3.Vec{Y: 1})
	if math.Abs(aim.Y) > 0.9 {
		side = r3.Cross(aim, r3.Vec{X: 1})
	}
	off := 2 * math.Asin(math.Sqrt(random.Float64())*math.Sin(angle/2))
	return r3.Rotate(r3.Rotate(aim, off, side), 2*math.Pi*random.Float64(), aim)
}
