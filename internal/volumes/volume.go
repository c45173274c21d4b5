package volumes

import (
	"iter"
	"slices"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/geom"
)

// A Handler hears of an entity, and of the player who was moving it as it entered. That is the game's own value for them, or nil.
type Handler func(e ecs.Entity, mover any)

// A Volume is a region on an entity, or in the world if that has no Transform.
type Volume struct {
	Enter, Exit []Handler

	sensor  *Sensor
	entity  ecs.Entity
	local   collision.Collider
	serial  uint64
	removed bool
	visits  []*visit // in order of entering

	// As of the last run.
	collider  collision.Collider
	moved     r3.Vec
	jumped    bool // it is new, or has teleported
	teleports uint32
	index     *index
	id        collision.ID
	filed     collision.Collider // what the index has for it
}

// Add returns a new volume, which senses from the next run.
func (s *Sensor) Add(e ecs.Entity, local collision.Collider) *Volume {
	v := &Volume{sensor: s, entity: e, local: local}
	if n := len(s.volumes); n > 0 {
		v.serial = s.volumes[n-1].serial + 1
	}
	s.volumes = append(s.volumes, v)
	return v
}

// Regions yields where each volume was at the last run.
func (s *Sensor) Regions() iter.Seq[collision.Collider] {
	return func(yield func(collision.Collider) bool) {
		for _, v := range s.volumes {
			if v.index != nil && !v.removed && !yield(v.collider) {
				return
			}
		}
	}
}

// Remove ends the volume, and every visit to it.
func (v *Volume) Remove() {
	v.removed = true
	v.unindex()
	for len(v.visits) > 0 {
		v.visits[0].end()
	}
}

// Inside returns the entities that are in the volume, in order of entering.
func (v *Volume) Inside() []ecs.Entity {
	inside := make([]ecs.Entity, len(v.visits))
	for i, visit := range v.visits {
		inside[i] = visit.track.entity
	}
	return inside
}

// Contains reports whether an entity is in the volume.
func (v *Volume) Contains(e ecs.Entity) bool {
	t := v.sensor.tracks.Get(e)
	return t != nil && t.visitTo(v) != nil
}

// place brings the volume to where its entity is.
func (v *Volume) place() {
	s, now := v.sensor, v.local
	if t := s.room.Transform(v.entity); t != nil {
		if turn := t.Filled().Rotation; turn != (quat.Number{Real: 1}) {
			turn = geom.Unit(turn)
			now.Position = r3.Rotation(turn).Rotate(now.Position)
			now.Rotation = quat.Mul(turn, components.Transform{Rotation: now.Rotation}.Filled().Rotation)
		}
		now.Position = r3.Add(now.Position, t.Position)
	}
	teleports := s.room.TeleportCount(v.entity)
	v.jumped, v.moved = v.index == nil || teleports != v.teleports, r3.Vec{}
	if !v.jumped {
		v.moved = r3.Sub(now.Position, v.collider.Position)
	}
	switch {
	case v.jumped || now != v.collider:
		v.file(now)
	case v.index != &s.still:
		s.still.put(v, now)
	}
	v.collider, v.teleports = now, teleports
}

// file puts a volume that has changed in that index, under a ball with room for its next few ticks, since to move it there is costly.
func (v *Volume) file(now collision.Collider) {
	const ticks = 4
	way := r3.Norm(v.moved)
	reach := r3.Norm(now.Shape.Half) + now.Shape.Radius + way
	if v.index != &v.sensor.changed || r3.Norm(r3.Sub(now.Position, v.filed.Position))+reach > v.filed.Shape.Radius {
		ahead := r3.Add(now.Position, r3.Scale(ticks, v.moved))
		v.filed = collision.Collider{Shape: collision.Shape{Radius: reach + ticks*way + pointRadius}, Position: ahead}
		v.sensor.changed.put(v, v.filed)
	}
}

// A visit is an entity's stay in a volume.
type visit struct {
	volume *Volume
	track  *track
	mover  any
	untold []Handler // of its beginning
}

func (t *track) visitTo(v *Volume) *visit {
	for _, visit := range t.visits {
		if visit.volume == v {
			return visit
		}
	}
	return nil
}

func (v *Volume) begin(t *track) {
	x := &visit{volume: v, track: t, mover: v.sensor.moverOf(t.entity), untold: v.Enter}
	v.visits, t.visits = append(v.visits, x), append(t.visits, x)
	if !t.listed {
		t.listed, v.sensor.visitors = true, append(v.sensor.visitors, t)
	}
	x.announce()
}

func (x *visit) announce() {
	for len(x.untold) > 0 {
		handler := x.untold[0]
		x.untold = x.untold[1:]
		handler(x.track.entity, x.mover)
	}
}

// end runs the exit's handlers. If one of the entry's has caused it, the rest of those come first.
func (x *visit) end() {
	same := func(other *visit) bool { return other == x }
	x.volume.visits, x.track.visits = slices.DeleteFunc(x.volume.visits, same), slices.DeleteFunc(x.track.visits, same)
	x.announce()
	for _, handler := range x.volume.Exit {
		handler(x.track.entity, x.mover)
	}
}

// moverOf returns the player who moves an entity, in any of the three ways, or nil. A spectator's camera has none.
func (s *Sensor) moverOf(e ecs.Entity) any {
	p, may := s.room.Controller(e)
	if p == nil || p.Status.Spectator {
		return nil
	}
	if member := s.room.Member(e); may&components.MayMove != 0 || s.room.Drivers.Simulation(e) != nil || member != nil && member.Driven() {
		return s.playerOf(p)
	}
	return nil
}
