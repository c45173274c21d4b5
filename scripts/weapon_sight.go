package scripts

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

// hides reports whether an entity, or one that carries it, is hidden unless seen.
func hides(r *game.Room, e ecs.Entity) bool {
	for ; !e.IsZero(); e = r.Parent(e) {
		if ecs.Has[components.Hidden](r.World(), e) {
			return true
		}
	}
	return false
}

// secrecy makes a hidden shooter's projectile hidden too. Each player then gets it only for the part of its flight that they see.
func (f *flight) secrecy() ecs.Part {
	if !hides(f.room, f.Shooter) {
		return ecs.Part{}
	}
	return ecs.With(components.Hidden{})
}

// censor returns an impact as a player may know it, and reports whether they are to hear of it at all.
func (f *flight) censor(impact game.Impact, p *game.Player) (game.Impact, bool) {
	r := f.room
	unseen := func(e ecs.Entity) bool { return hides(r, e) && !p.Sees(e) }
	switch synced := f.age.Seconds() > float64(r.FramesPerSync())*r.Delta(); {
	case f.Hitscan && unseen(impact.Entity):
		impact.To, impact.Entity = f.miss(impact)
	case p == f.Player: // they are sent their own projectile to its end
	case unseen(impact.Entity), synced && unseen(impact.Projectile):
		return impact, false
	}
	if !p.Sees(impact.Entity) {
		impact.Entity = ecs.Entity{}
	}
	if !p.Sees(impact.Projectile) {
		impact.Projectile = ecs.Entity{}
	}
	return impact, true
}

// miss returns where a hitscan shot would have ended had it struck nobody, and on what.
func (f *flight) miss(impact game.Impact) (r3.Vec, ecs.Entity) {
	walls := f.Rewind
	walls.Skip = func(ecs.Entity) bool { return true }
	end := r3.Add(impact.From, r3.Scale(f.Range, f.Direction))
	hit, struck := walls.Sweep(collision.Collider{Shape: collision.Sphere(f.Radius), Position: impact.From}, end)
	if struck {
		end = r3.Add(impact.From, r3.Scale(hit.Fraction, r3.Sub(end, impact.From)))
	}
	return end, hit.Entity
}
