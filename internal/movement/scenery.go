package movement

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/upright"
)

// maxCoordinate keeps a client's numbers far from where arithmetic on them overflows.
const maxCoordinate = 1e9

// scenery is a room's level with its recent past, so that each move is judged against the level that its owner had.
type scenery struct {
	level  *collision.Level
	trails []trail // of the solids that changed too recently for every owner to know, in order of ID

	// Where a flat room's views are built: one that lasts for a move or a force, and one that is used at once.
	held, brief upright.Patch
}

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

func (t *trail) changedAt() uint64 { return t.changes[len(t.changes)-1].tick }

// note records that a solid was added, moved or removed.
func (s *scenery) note(id collision.ID, tick uint64, was collision.Collider, existed bool) {
	i, found := slices.BinarySearchFunc(s.trails, id, func(t trail, id collision.ID) int { return cmp.Compare(t.id, id) })
	if !found {
		s.trails = slices.Insert(s.trails, i, trail{id: id})
	}
	s.trails[i].changes = append(s.trails[i].changes, solidChange{tick, was, existed})
}

// forget drops the changes from before a tick.
func (s *scenery) forget(before uint64) {
	for i := range s.trails {
		t := &s.trails[i]
		for len(t.changes) > 0 && t.changes[0].tick < before {
			t.changes = t.changes[1:]
		}
	}
	s.trails = slices.DeleteFunc(s.trails, func(t trail) bool { return len(t.changes) == 0 })
}

// around returns the space within some metres of a point.
func around(at r3.Vec, distance float64) collision.Collider {
	return collision.Collider{Shape: collision.Sphere(min(distance, maxCoordinate)), Position: at}
}

// changedIn reports whether a solid that is now in an area has changed since a tick.
func (s *scenery) changedIn(area collision.Collider, since uint64) bool {
	return slices.ContainsFunc(s.trails, func(t trail) bool {
		now, exists := s.level.Get(t.id)
		return exists && t.changedAt() >= since && area.Overlaps(now)
	})
}

// A view is part of the level as an owner had it.
type view struct {
	level    *collision.Level
	ids      []collision.ID     // the room's ID for each of level's, unless it is the room's own
	area     collision.Collider // that it covers, in the room's own coordinates
	changing bool               // a solid in it is
}

// view returns an area as of the sync of a tick. Changes up to an earlier tick are old news.
// What carries the body is where it is now, since the body has moved with it.
func (s *scenery) view(area collision.Collider, seen, known uint64, riding *ride) view {
	v := view{level: s.level, area: area}
	var rewound []collision.ID
	for i := range s.trails {
		t := &s.trails[i]
		if t.changedAt() <= known {
			continue
		}
		after := riding.carriedUntil(t.id, seen) + 1
		next, _ := slices.BinarySearchFunc(t.changes, after, func(c solidChange, tick uint64) int { return cmp.Compare(c.tick, tick) })
		then := t.changes[min(next, len(t.changes)-1)]
		now, exists := s.level.Get(t.id)
		near := exists && area.Overlaps(now) || then.existed && area.Overlaps(then.was)
		v.changing = v.changing || near
		if !near || next == len(t.changes) || exists && t.id == riding.platform {
			continue
		}
		if rewound == nil {
			v.level = &collision.Level{}
			v.level.SetBase(s.level.Base())
		}
		rewound = append(rewound, t.id)
		if then.existed {
			v.add(t.id, then.was)
		}
	}
	if rewound != nil {
		s.level.Overlap(area, func(id collision.ID) bool {
			if c, _ := s.level.Get(id); !id.InBase() && !slices.Contains(rewound, id) {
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

// solid returns the room's ID for one of the view's, and where the view has it.
func (v *view) solid(id collision.ID) (collision.ID, collision.Collider) {
	c, _ := v.level.Get(id)
	if v.ids != nil && !id.InBase() {
		id = v.ids[id-1]
	}
	return id, c
}
