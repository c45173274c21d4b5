package scripts

import (
	"slices"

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

// unseen reports whether sight keeps an entity from a player.
func (f *flight) unseen(p *game.Player, e ecs.Entity) bool { return hides(f.room, e) && !p.Sees(e) }

// endWouldTell reports whether a projectile's ending on a victim would show that victim to someone who is sent the projectile wherever it is.
func (f *flight) endWouldTell(victim ecs.Entity) bool {
	if f.Hitscan || !hides(f.room, victim) {
		return false
	}
	public := !hides(f.room, f.Projectile)
	return slices.ContainsFunc(f.room.Players(), func(p *game.Player) bool {
		return !p.Sees(victim) && (p == f.Player || public && (p.Sees(f.Projectile) || p.Sees(f.Shooter)))
	})
}

// noteKnowers remembers for whom a spent projectile has ended already.
func (f *flight) noteKnowers(victim ecs.Entity) {
	for _, p := range f.room.Players() {
		if p.Sees(victim) {
			f.knowers = append(f.knowers, p.Entity())
		}
	}
}

// censor returns an impact as a player may know it, and reports whether they are to hear of it at all.
func (f *flight) censor(impact game.Impact, p *game.Player) (game.Impact, bool) {
	r := f.room
	switch synced := f.age.Seconds() > float64(r.FramesPerSync())*r.Delta(); {
	case f.Hitscan && f.unseen(p, impact.Entity):
		impact.To, impact.Entity = f.miss(impact)
	case f.unseen(p, impact.Entity), slices.Contains(f.knowers, p.Entity()):
		return impact, false
	case p != f.Player && synced && f.unseen(p, impact.Projectile): // an owner is sent theirs to its end
		return impact, false
	case f.spent && hides(r, impact.Entity): // the projectile may be yet to come, and their page must not fly it on
		return impact, true
	}
	if !p.Sees(impact.Entity) {
		impact.Entity = ecs.Entity{}
	}
	if !p.Sees(impact.Projectile) {
		impact.Projectile = ecs.Entity{}
	}
	return impact, true
}

// walls returns what a shot is tested against, without the hitboxes.
func (f *flight) walls() game.Rewind {
	walls := f.Rewind
	walls.Skip = func(ecs.Entity) bool { return true }
	return walls
}

// miss returns where a hitscan shot would have ended had it struck nobody, and on what.
func (f *flight) miss(impact game.Impact) (r3.Vec, ecs.Entity) {
	end := r3.Add(impact.From, r3.Scale(f.Range, f.Direction))
	hit, struck := f.walls().Sweep(collision.Collider{Shape: collision.Sphere(f.Radius), Position: impact.From}, end)
	if struck {
		end = r3.Add(impact.From, r3.Scale(hit.Fraction, r3.Sub(end, impact.From)))
	}
	return end, hit.Entity
}
