package game

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/extrapolate"
	"github.com/umpire/umpire/internal/geom"
)

// A Rewind tests shapes against the entities that have a components.Hitbox, as
// clients drew them at a past moment, and against the level as it is now. It
// changes nothing in the world.
//
// A life that has ended is never hit: an entity that has since gone, lost its
// hitbox or been teleported is not there.
type Rewind struct {
	// Time is the server time to look at. It is kept within what the room
	// remembers, which covers Type.MaxRewind and a call's wait on its timeline.
	Time time.Duration
	// Lasting is how long a ray or sweep takes to travel, starting at Time. Targets
	// move meanwhile, so a fast one cannot cross a slow projectile unhurt.
	Lasting time.Duration
	// Skip, if set, reports whether to pass through an entity's hitbox.
	Skip func(ecs.Entity) bool `snapshot:"-"`
	// Layers says which walls count. Zero means those that block collision.Shots.
	Layers collision.Layers
	// TooOld says that the caller was looking further back than Type.MaxRewind, so Time is not what they saw.
	TooOld bool

	room   *Room              `snapshot:"-"`
	viewer ecs.Entity         // the caller, if there is one
	called ecs.Entity         // that they called
	acked  uint64             // the newest sync that they had
	guess  *extrapolate.Claim // what they were extrapolating, or nil
}

// A Hit is where a rewound ray or sweep stopped.
type Hit struct {
	Entity ecs.Entity
	// Wall says that it was the entity's components.Solid that was struck, and not its hitbox,
	// or else the room's level asset, which is no entity: Entity is then zero.
	Wall bool
	// Zone is the name of the first of the hitbox's zones on the shot's line, or "" if it passes through none.
	Zone     string
	Fraction float64 // of the way travelled, from 0 to 1
	Point    r3.Vec  // on what was struck, where that was at the time
	Normal   r3.Vec  // out of what was struck
}

// Rewind returns the world as the caller saw it when they called. It skips the entity that was called, with what
// that carries and rides on. For a held item it also skips all else that its carrier has, if the caller owns the carrier.
func (c *Call) Rewind() Rewind {
	room, self, player := c.scope.room.core, c.scope.entity, c.Player.Entity()
	return Rewind{
		Time: c.call.Seen, TooOld: c.call.TooOld, Skip: func(e ecs.Entity) bool { return room.Together(self, e, player) },
		room: c.scope.room, viewer: player, called: self, acked: c.call.Acked, guess: c.call.Guess,
	}
}

// rebind gives a Rewind that a snapshot has kept its room, and the Skip of its call.
func (w *Rewind) rebind(r *Room) {
	w.room = r
	if self, player := w.called, w.viewer; !self.IsZero() {
		w.Skip = func(e ecs.Entity) bool { return r.core.Together(self, e, player) }
	}
}

// Guessed returns how much older than Time the syncs were that the caller drew from, weighted as they
// were blended. It is 0 unless their syncs were late and the room type extrapolates.
func (w Rewind) Guessed() time.Duration { return w.guess.Hindsight() }

// Rewind returns the world at a server time. With [Room.Now] that is the present.
func (r *Room) Rewind(to time.Duration) Rewind { return Rewind{Time: to, room: r} }

// Hitboxes yields what the other queries test, as it was at Time. It leaves out zones.
func (w Rewind) Hitboxes() iter.Seq2[ecs.Entity, collision.Collider] {
	return func(yield func(ecs.Entity, collision.Collider) bool) {
		more := true
		w.each(func(e ecs.Entity, target core.Target, _ r3.Vec) { more = more && yield(e, target.Collider()) })
	}
}

// each visits every hitbox at Time, with how far it moves while the query lasts.
func (w Rewind) each(visit func(e ecs.Entity, target core.Target, moved r3.Vec)) {
	history := w.room.core.History
	start := max(w.Time, w.room.Now()-history.Span)
	history.Targets.Each(func(e ecs.Entity, hitbox *components.Hitbox, t *components.Transform) {
		at, guess, root := start, w.guess, w.room.core.Root(e)
		if root != e && w.room.core.Inert(root) {
			return
		}
		if root != e {
			w.room.core.Place(e)
		}
		if m := w.room.core.Member(root); m != nil && m.PredictedBy(w.viewer, w.acked) { // they drew it in the present
			at, guess = max(start, w.room.Now()-w.Lasting), nil
		}
		until := at + w.Lasting
		if fog := w.room.core.Fog; guess == nil && !w.viewer.IsZero() { // what is about to be hidden is drawn standing at its last pose
			at, until = fog.Shown(w.viewer, e, at), fog.Shown(w.viewer, e, until)
		}
		target, lived := history.Drawn(e, hitbox, t, at, guess)
		if !lived || w.Skip != nil && w.Skip(e) {
			return
		}
		var moved r3.Vec
		if w.Lasting > 0 {
			end, _ := history.Drawn(e, hitbox, t, until, guess)
			end.Hitbox = target.Hitbox // crouching is no glide
			moved = r3.Sub(end.Collider().Position, target.Collider().Position)
		}
		visit(e, target, moved)
	})
}

// Ray returns the first hitbox or wall on the line between two points.
func (w Rewind) Ray(from, to r3.Vec) (Hit, bool) {
	return w.Sweep(collision.Collider{Position: from}, to)
}

// Sweep returns the first hitbox or wall that c meets as it moves to a
// position. A hitbox that it starts in is hit at once.
func (w Rewind) Sweep(c collision.Collider, to r3.Vec) (Hit, bool) {
	first, found := w.sweepLevel(c, to)
	w.each(func(e ecs.Entity, target core.Target, moved r3.Vec) {
		hit, zone, ok := sweepTarget(c, r3.Sub(to, moved), &target)
		if ok && (!found || hit.Fraction < first.Fraction || first.Wall && first.Entity == e) {
			first, found = Hit{Entity: e, Zone: zone, Fraction: hit.Fraction, Point: r3.Add(hit.Point, r3.Scale(hit.Fraction, moved)), Normal: hit.Normal}, true
		}
	})
	return first, found
}

func (w Rewind) sweepLevel(c collision.Collider, to r3.Vec) (Hit, bool) {
	var hit collision.Hit
	var ok bool
	if level := w.room.Level().For(cmp.Or(w.Layers, collision.Shots)); c.Shape == (collision.Shape{}) {
		hit, ok = level.Ray(c.Position, to)
	} else {
		hit, ok = level.Sweep(c, to)
	}
	if !ok {
		return Hit{}, false
	}
	return Hit{Entity: w.room.SolidEntity(hit.ID), Wall: true, Fraction: hit.Fraction, Point: hit.Point, Normal: hit.Normal}, true
}

// sweepTarget returns where c first meets a hitbox or one of its zones, and the first zone on its line.
func sweepTarget(c collision.Collider, to r3.Vec, target *core.Target) (first collision.Hit, name string, found bool) {
	body := target.Collider()
	first, found = sweepHitbox(c, to, body)
	if target.Hitbox.Zones == nil {
		return first, "", found
	}
	// A projectile's step may end within the body, short of the zone that it is making for, so the line goes on through.
	path, stretch := r3.Sub(to, c.Position), 1.0
	if length := geom.Length(path); found && length > 0 {
		stretch += 2 * (geom.Length(body.Shape.Half) + body.Shape.Radius) / length
		to = r3.Add(c.Position, r3.Scale(stretch, path))
	}
	nearest := math.Inf(1)
	for _, zone := range *target.Hitbox.Zones {
		hit, ok := sweepHitbox(c, to, target.Hitbox.ZoneAt(zone, target.Transform))
		hit.Fraction *= stretch
		if !ok || hit.Fraction >= nearest {
			continue
		}
		nearest, name = hit.Fraction, zone.Name
		if !found || hit.Fraction < first.Fraction {
			first, found = hit, true
		}
	}
	return first, name, found
}

func sweepHitbox(c collision.Collider, to r3.Vec, hitbox collision.Collider) (collision.Hit, bool) {
	if !passesNear(c, to, hitbox) {
		return collision.Hit{}, false
	}
	if c.Shape == (collision.Shape{}) {
		return hitbox.Ray(c.Position, to)
	}
	if gap, normal := c.Gap(hitbox); gap < 0 {
		return collision.Hit{Point: c.Position, Normal: normal}, true
	}
	return c.Sweep(to, hitbox)
}

// passesNear is the cheap test that spares most hitboxes the exact one: it puts a ball around each shape.
func passesNear(c collision.Collider, to r3.Vec, other collision.Collider) bool {
	path, toward := r3.Sub(to, c.Position), r3.Sub(other.Position, c.Position)
	along := min(max(r3.Dot(toward, path)/(r3.Norm2(path)+math.SmallestNonzeroFloat64), 0), 1)
	reach := geom.Length(c.Shape.Half) + c.Shape.Radius + geom.Length(other.Shape.Half) + other.Shape.Radius + 1e-3
	return r3.Norm2(r3.Sub(toward, r3.Scale(along, path))) <= reach*reach
}

// Overlap yields each entity whose hitbox or zone c overlaps, as for a blast or a swing.
// Walls shield: one is left out if they hide both its centre and its nearest point from c's centre.
func (w Rewind) Overlap(c collision.Collider) iter.Seq[ecs.Entity] {
	return func(yield func(ecs.Entity) bool) {
		more := true
		w.each(func(e ecs.Entity, target core.Target, _ r3.Vec) {
			reaches := func(part collision.Collider) bool {
				return passesNear(c, c.Position, part) && c.Overlaps(part) && w.exposed(e, part, c.Position)
			}
			inZone := func(z components.Zone) bool { return reaches(target.Hitbox.ZoneAt(z, target.Transform)) }
			if zones := target.Hitbox.Zones; more && (reaches(target.Collider()) || zones != nil && slices.ContainsFunc(*zones, inZone)) {
				more = yield(e)
			}
		})
	}
}

func (w Rewind) exposed(e ecs.Entity, hitbox collision.Collider, to r3.Vec) bool {
	eye := collision.Collider{Position: to}
	gap, normal := eye.Gap(hitbox)
	for _, point := range [...]r3.Vec{hitbox.Position, r3.Sub(to, r3.Scale(max(gap, 0), normal))} {
		if wall, blocked := w.sweepLevel(eye, point); !blocked || wall.Entity == e {
			return true
		}
	}
	return false
}
