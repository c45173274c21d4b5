package systems

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/geom"
)

// A trail is where a solid has lately been.
type trail struct {
	id      collision.ID
	changes []solidChange // oldest first, never empty
}

type solidChange struct {
	tick    uint64 // a client with a sync from this tick on has the change
	was     collision.Collider
	existed bool
}

// trails holds the solids that changed too recently for every owner to know, in order of ID.
type trails []trail

func (o *ownership) noteSolid(id collision.ID, was collision.Collider, existed bool) {
	i, found := slices.BinarySearchFunc(o.trails, id, func(t trail, id collision.ID) int { return cmp.Compare(t.id, id) })
	if !found {
		o.trails = slices.Insert(o.trails, i, trail{id: id})
	}
	o.trails[i].changes = append(o.trails[i].changes, solidChange{o.Tick, was, existed})
}

// forgetSolids drops the changes that are older than any view.
func (o *ownership) forgetSolids() {
	for i := range o.trails {
		t := &o.trails[i]
		for len(t.changes) > 0 && o.Now() > o.Seat.Time(t.changes[0].tick)+2*(o.Seat.Grace+roundTrip) {
			t.changes = t.changes[1:]
		}
	}
	o.trails = slices.DeleteFunc(o.trails, func(t trail) bool { return len(t.changes) == 0 })
}

// A view is the level around a body as its owner had it.
type view struct {
	level     *collision.Level
	ids       []collision.ID // the room's ID for each of level's, unless it is the room's own
	disturbed bool           // a solid nearby is changing
}

// riding ties a body to the solid that it stands on, or has jumped from and is still above.
type riding struct {
	platform collision.ID
	carried  collision.Collider // where the platform was when it last carried the body
	left     collision.ID       // the platform before, which carried the body until a tick
	leftAt   uint64
}

// viewOf returns the level within a distance of a body, as of the sync that its
// owner had. What carries the body is where it is now, since the body has moved with it.
func (o *ownership) viewOf(m *mover, distance float64) view {
	v := view{level: &o.Level}
	area := collision.Collider{Shape: collision.Sphere(min(m.limit.body.Height+distance+1, maxCoordinate)), Position: m.Head}
	var rewound []collision.ID
	for i := range o.trails {
		t := &o.trails[i]
		if o.knows(m, t.changes[len(t.changes)-1].tick) {
			continue
		}
		seen := m.seen
		if t.id == m.left {
			seen = max(seen, m.leftAt)
		}
		next, _ := slices.BinarySearchFunc(t.changes, seen+1, func(c solidChange, tick uint64) int { return cmp.Compare(c.tick, tick) })
		then := t.changes[min(next, len(t.changes)-1)]
		now, exists := o.Level.Get(t.id)
		near := exists && area.Overlaps(now) || then.existed && area.Overlaps(then.was)
		v.disturbed = v.disturbed || near
		if !near || next == len(t.changes) || exists && t.id == m.platform {
			continue
		}
		if rewound = append(rewound, t.id); len(rewound) == 1 {
			v.level = &collision.Level{}
		}
		if then.existed {
			v.add(t.id, then.was)
		}
	}
	if rewound != nil {
		o.Level.Overlap(area, func(id collision.ID) bool {
			if c, _ := o.Level.Get(id); !slices.Contains(rewound, id) {
				v.add(id, c)
			}
			return true
		})
	}
	return v
}

func (v *view) add(id collision.ID, c collision.Collider) {
	v.level.Add(c)
	v.ids = append(v.ids, id)
}

// board starts a ride on a solid of a view, and catches the body up with where that solid is now.
func (o *ownership) board(m *mover, v view, seen collision.ID) {
	id := seen
	if v.ids != nil {
		id = v.ids[seen-1]
	}
	if id != m.platform {
		o.alight(m)
		m.platform = id
		m.carried, _ = v.level.Get(seen)
		o.ride(m)
	}
}

func (o *ownership) alight(m *mover) {
	if m.platform != 0 {
		m.riding = riding{left: m.platform, leftAt: o.Tick}
	}
}

// ride moves a body as its platform has moved.
func (o *ownership) ride(m *mover) {
	if m.platform == 0 {
		return
	}
	now, exists := o.Level.Get(m.platform)
	if !exists {
		m.platform = 0
		return
	}
	if now == m.carried {
		return
	}
	body, was := m.limit.body, m.carried
	if !m.grounded {
		capsule := body.Collider(m.Head)
		drop := body.JumpSpeed*body.JumpSpeed/(2*body.Gravity)*m.limit.tolerance + groundReach
		if _, above := capsule.Sweep(raised(capsule.Position, -drop), was); !above {
			o.alight(m)
			m.leftAt--
			return
		}
	}
	offset := r3.Sub(m.Head, was.Position)
	if now.Rotation != was.Rotation {
		offset = r3.Rotation(geom.Unit(quat.Mul(now.Rotation, quat.Conj(was.Rotation)))).Rotate(offset)
	}
	if m.carried = now; geom.Finite(r3.Add(now.Position, offset)) {
		o.carry(m, r3.Sub(sweep(&o.Level, body, m.Head, r3.Add(now.Position, offset)), m.Head))
	}
}
