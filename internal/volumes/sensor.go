// Package volumes tells when entities enter and leave regions of a room. Each tick it follows every entity along the path
// that its Transform took, finds the crossings, and only then runs the game's handlers, which may change anything.
package volumes

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
)

// pointRadius is the size of an entity that has no shape, so that feet on a floor are in a volume that stands on it.
const pointRadius = 0.002

// A Sensor holds one room's volumes.
type Sensor struct {
	room     *core.Room
	playerOf func(*core.Player) any
	hitboxes ecs.Map[components.Hitbox]
	limits   ecs.Map[components.SpeedLimit]
	loose    *ecs.Query[components.Transform]
	targets  *ecs.Query[components.Transform] // the solids that have a hitbox

	volumes []*Volume
	// A volume is in changed during a tick in which it is new or has moved, and an entity at rest asks only that index.
	still, changed index
	tracks         *core.Table[track]
	visitors       []*track // those that have been inside something since the last tick
	runs           uint64
	reporting      bool // a run's handlers are being called

	// Scratch space.
	near      []*Volume
	crossings []crossing
}

// A track is an entity as the sensor knows it.
type track struct {
	entity    ecs.Entity
	shape     collision.Collider // with the entity at the origin
	at        r3.Vec             // at the last run
	path      []waypoint         // since then
	teleports uint32
	run       uint64 // the last that found it
	tie       uint64 // orders it among those that cross at the same moment
	visits    []*visit
	listed    bool // in Sensor.visitors
}

type waypoint struct {
	at   r3.Vec
	jump bool // the entity got here without passing through the space between
}

// NewSensor returns a room's sensor, which becomes its core.Paths. Handlers get players as playerOf gives them.
func NewSensor(room *core.Room, playerOf func(*core.Player) any) *Sensor {
	w, awake := room.World, ecs.Without[core.Inert]()
	s := &Sensor{
		room: room, playerOf: playerOf, hitboxes: ecs.NewMap[components.Hitbox](w), limits: ecs.NewMap[components.SpeedLimit](w), tracks: core.NewTable[track](w),
		loose:   ecs.NewQuery[components.Transform](w, awake, ecs.Without[components.Solid]()),
		targets: ecs.NewQuery[components.Transform](w, awake, ecs.Having[components.Solid](), ecs.Having[components.Hitbox]()),
	}
	room.Paths = s
	return s
}

// Passed implements core.Paths.
func (s *Sensor) Passed(e ecs.Entity, point r3.Vec) {
	t := s.tracks.Get(e)
	if t == nil || t.run != s.runs {
		return
	}
	t.extend(point, s.room.TeleportCount(e))
}

// extend adds a point to the path. The first after a teleport is where that led.
func (t *track) extend(point r3.Vec, teleports uint32) {
	last := t.at
	if len(t.path) > 0 {
		last = t.path[len(t.path)-1].at
	}
	if point != last || teleports != t.teleports {
		t.path = append(t.path, waypoint{point, teleports != t.teleports})
	}
	t.teleports = teleports
}

// Despawning takes an entity out of every volume, while it still has its components.
func (s *Sensor) Despawning(e ecs.Entity) {
	t := s.tracks.Get(e)
	if t == nil {
		return
	}
	// One that a handler despawns goes no further, and a player who is leaving takes no prize.
	if t.run == s.runs && !s.reporting && s.moverOf(e) == nil {
		s.finish(t)
	}
	t.run = 0
	t.leaveAll()
}

// finish reports the crossings on an entity's last way, such as a projectile's to a wall, which no run will see.
func (s *Sensor) finish(t *track) {
	transform := s.room.Transform(t.entity)
	if transform == nil {
		return
	}
	t.extend(transform.Position, s.room.TeleportCount(t.entity))
	if len(t.path) == 0 {
		return
	}
	var crossings []crossing // not the scratch space, since a handler may despawn another
	for _, v := range s.candidates(t, false) {
		crossings = v.cross(crossings, t)
	}
	t.at, t.path = transform.Position, t.path[:0]
	s.reportAll(crossings)
}

func (t *track) leaveAll() {
	for len(t.visits) > 0 {
		t.visits[0].end()
	}
}

// Run is the system.
func (s *Sensor) Run() {
	s.runs++
	s.volumes = slices.DeleteFunc(s.volumes, func(v *Volume) bool { return v.removed })
	for _, v := range s.volumes {
		v.place()
	}
	if len(s.volumes) > 0 {
		s.loose.Each(s.follow)
		s.targets.Each(s.follow)
	}
	for _, v := range s.volumes { // until the next run, each stands where it is
		v.jumped, v.moved = false, r3.Vec{}
	}

	s.reporting = true
	s.visitors = slices.DeleteFunc(s.visitors, func(t *track) bool {
		t.listed = len(t.visits) > 0
		return !t.listed
	})
	for _, t := range s.visitors {
		if t.run != s.runs { // it is no longer of a kind that is sensed
			t.leaveAll()
		}
	}
	s.reportAll(s.crossings)
	clear(s.crossings)
	s.crossings, s.reporting = s.crossings[:0], false
}

func (s *Sensor) reportAll(crossings []crossing) {
	slices.SortStableFunc(crossings, func(a, b crossing) int {
		return cmp.Or(cmp.Compare(a.when, b.when), cmp.Compare(a.track.tie, b.track.tie))
	})
	for _, c := range crossings {
		s.report(c)
	}
}

// follow finds an entity's crossings since the last run.
func (s *Sensor) follow(e ecs.Entity, transform *components.Transform) {
	t, shape, teleports := s.tracks.Ensure(e), s.shapeOf(e, transform), s.room.TeleportCount(e)
	if t.run == 0 || t.run != s.runs-1 {
		t.entity, t.teleports, t.path = e, teleports, append(t.path[:0], waypoint{transform.Position, true})
	}
	t.extend(transform.Position, teleports)
	resting := len(t.path) == 0 && shape == t.shape
	t.shape, t.run = shape, s.runs
	if resting && len(s.changed.volumes) == 0 {
		return
	}
	if len(t.path) == 0 {
		t.path = append(t.path, waypoint{at: t.at})
	}

	found := len(s.crossings)
	for _, v := range s.candidates(t, resting) {
		s.crossings = v.cross(s.crossings, t)
	}
	if len(s.crossings) > found { // so that joining early wins no race for a prize
		t.tie = s.room.Ties.Uint64()
	}
	t.at, t.path = transform.Position, t.path[:0]
}

// shapeOf returns what an entity fills, if it is at the origin.
func (s *Sensor) shapeOf(e ecs.Entity, t *components.Transform) collision.Collider {
	if hitbox := s.hitboxes.Get(e); hitbox != nil {
		return hitbox.At(components.Transform{Rotation: t.Rotation})
	}
	if limit := s.limits.Get(e); limit != nil && limit.Body != nil {
		return components.BodyHitbox(*limit.Body, s.room.Flat).At(components.Transform{})
	}
	if sim := s.room.Drivers.Simulation(e); sim != nil && sim.Body().Config != nil {
		return components.BodyHitbox(*sim.Body().Config, s.room.Flat).At(components.Transform{})
	}
	return collision.Collider{Shape: collision.Shape{Radius: pointRadius}}
}

// candidates returns the volumes that a track is in or may have met, oldest first.
func (s *Sensor) candidates(t *track, resting bool) []*Volume {
	s.near = s.near[:0]
	for _, visit := range t.visits {
		s.near = append(s.near, visit.volume)
	}
	from := t.at
	for _, to := range t.path {
		if to.jump {
			from = to.at
		}
		area := spanning(shifted(t.shape, from), r3.Sub(to.at, from))
		s.near = s.changed.appendNear(s.near, area)
		if !resting {
			s.near = s.still.appendNear(s.near, area)
		}
		from = to.at
	}
	slices.SortFunc(s.near, func(a, b *Volume) int { return cmp.Compare(a.serial, b.serial) })
	return slices.Compact(s.near)
}

// report runs the handlers of a crossing, unless an earlier handler has made it untrue.
func (s *Sensor) report(c crossing) {
	t, v := c.track, c.volume
	if v.removed || t.run != s.runs || s.teleported(t) || c.volumeTeleports != s.room.TeleportCount(v.entity) {
		return
	}
	if visit := t.visitTo(v); visit != nil && !c.enters {
		visit.end()
	} else if visit == nil && c.enters {
		v.begin(t)
	}
}

// teleported reports whether a handler has teleported an entity in this run. It then never got to the
// end of its path, so the next run starts where it went. Waiting for that keeps two facing portals from hanging the room.
func (s *Sensor) teleported(t *track) bool {
	return t.teleports != s.room.TeleportCount(t.entity) || slices.ContainsFunc(t.path, func(w waypoint) bool { return w.jump })
}
