package volumes

import (
	"slices"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
)

// A Saved is what a snapshot holds of a volume. It belongs to the one that has the same place among its entity's.
type Saved struct {
	Entity ecs.Entity
	Inside []SavedVisit
}

// A SavedVisit is an entity in a volume, and the player who was moving it as it entered.
type SavedVisit struct{ Entity, Mover ecs.Entity }

// Save returns the volumes, oldest first.
func (s *Sensor) Save() (saved []Saved) {
	for _, v := range s.volumes {
		if v.removed {
			continue
		}
		one := Saved{Entity: v.entity}
		for _, x := range v.visits {
			visit := SavedVisit{Entity: x.track.entity}
			if p, moved := x.mover.(interface{ Entity() ecs.Entity }); moved {
				visit.Mover = p.Entity()
			}
			one.Inside = append(one.Inside, visit)
		}
		saved = append(saved, one)
	}
	return saved
}

// Load puts entities back in their volumes, and tells no handler. The next run tests each entity afresh, from where it is now.
func (s *Sensor) Load(saved []Saved) {
	s.volumes = slices.DeleteFunc(s.volumes, func(v *Volume) bool { return v.removed })
	var order []ecs.Entity
	visits := map[ecs.Entity][][]SavedVisit{}
	for _, was := range saved {
		order, visits[was.Entity] = append(order, was.Entity), append(visits[was.Entity], was.Inside)
	}
	core.Arrange(s.volumes, func(v *Volume) ecs.Entity { return v.entity }, order)

	s.runs++
	s.visitors = nil
	for _, t := range s.tracks.Values() {
		*t = track{entity: t.entity}
	}
	begin := func(e ecs.Entity, at *components.Transform) {
		*s.tracks.Ensure(e) = track{
			entity: e, shape: s.shapeOf(e, at), at: at.Position, path: []waypoint{{at.Position, true}}, teleports: s.room.TeleportCount(e), run: s.runs,
		}
	}
	s.loose.Each(begin)
	s.targets.Each(begin)
	for i, v := range s.volumes {
		v.unindex()
		v.serial, v.visits = uint64(i), nil
		v.place()
		v.jumped = false
		if waiting := visits[v.entity]; len(waiting) > 0 {
			v.readmit(waiting[0])
			visits[v.entity] = waiting[1:]
		}
	}
}

func (v *Volume) readmit(inside []SavedVisit) {
	s := v.sensor
	for _, was := range inside {
		t := s.tracks.Get(was.Entity)
		if t == nil || t.visitTo(v) != nil {
			continue
		}
		x := &visit{volume: v, track: t}
		if p := s.room.Player(was.Mover); p != nil {
			x.mover = s.playerOf(p)
		}
		v.visits, t.visits = append(v.visits, x), append(t.visits, x)
		if !t.listed {
			t.listed, s.visitors = true, append(s.visitors, t)
		}
	}
}
