package movement

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/upright"
)

// The rules work upright and in metres. In a flat room a mover's positions, speeds and level pass through the room's
// Frame on their way in and out, and its rotations stay as the game has them. This file is that border, and the two
// rules that only a side view has: one-way floors, and a jump just after leaving the ground.

// placed returns the entity's transform, with its position upright.
func (m *mover) placed() components.Transform {
	t, f := m.transform.Filled(), m.room.Frame
	t.Position, t.Rotation, t.Scale = f.In(t.Position), f.Turn(t.Rotation), f.Size(t.Scale)
	return t
}

// put makes an upright position the transform's.
func (m *mover) put(at r3.Vec) {
	m.transform.Position, m.ledger.ServerPosition = m.room.Frame.Out(at), at
	m.publish()
}

// A shadow is the upright CorrectionState that the ledger keeps in a flat room. The game reads a copy in its own units.
type shadow struct {
	upright   components.CorrectionState
	component *components.CorrectionState // as of the last observe
	epoch     uint32                      // as last copied to it
}

// keep points the ledger at the entity's component, or at its shadow.
func (m *mover) keep(component *components.CorrectionState) {
	m.ledger.CorrectionState = component
	if !m.room.Frame.Flat() {
		return
	}
	if m.shadow == nil {
		m.shadow = new(shadow)
	}
	s := m.shadow
	if component.Epoch != s.epoch { // it has been replaced, which the ledger must notice
		s.upright.Epoch = component.Epoch
	}
	m.ledger.CorrectionState, s.component = &s.upright, component
	m.publish()
}

// publish copies the shadow to the component.
func (m *mover) publish() {
	if s, f := m.shadow, m.room.Frame; s != nil {
		c := s.upright
		c.ClientPosition, c.Head, c.ServerPosition, c.Unacknowledged = f.Out(c.ClientPosition), f.Out(c.Head), f.Out(c.ServerPosition), f.Out(c.Unacknowledged)
		*s.component, s.epoch = c, c.Epoch
	}
}

// in returns an excess in a room's own units.
func (e excess) in(f upright.Frame) excess {
	switch e.rule {
	case "speed", "vertical-speed", "server-speed", "wall", "astray":
		e.claimed, e.allowed = e.claimed*f.Metre(), e.allowed*f.Metre()
	case "gravity":
		e.claimed, e.allowed = f.Out(r3.Vec{Y: e.claimed}).Y, f.Out(r3.Vec{Y: e.allowed}).Y
	}
	return e
}

// present returns the level within some metres of a body's feet, as it is now. It lasts until the next call.
func (m *mover) present(feet r3.Vec, distance float64) *collision.Level {
	s := m.terms.limit.shape
	v := view{level: &m.room.Level, area: m.room.Frame.Area(feet, s.Height+distance+1)}
	return m.stand(&m.scenery.brief, v, func(_ collision.ID, floor collision.Collider) bool { return s.over(floor, feet) }).level
}

// stand returns a view of a flat room upright, in a patch, with those of its one-way floors that are solid.
func (m *mover) stand(patch *upright.Patch, v view, solid func(id collision.ID, floor collision.Collider) bool) view {
	f := m.room.Frame
	if !f.Flat() {
		return v
	}
	patch.Clear()
	v.level.Overlap(v.area, func(id collision.ID) bool {
		if id, c := v.solid(id); c.Mesh == nil {
			if c = f.Collider(c); c.OneWay == 0 || !f.Side() || solid(id, c) {
				patch.Add(id, c)
			}
		}
		return true
	})
	v.level, v.ids = patch.Level(), patch.Sources()
	return v
}

// over reports whether the swept capsule is above a one-way floor, so that this can hold the body up.
func (s shape) over(floor collision.Collider, feet r3.Vec) bool {
	gap, normal := s.Collider(feet).Gap(floor)
	return gap >= -shrink-1e-7 && normal.Y > upright.Facing/2
}

// restsOn reports whether a body touches the top of a one-way floor.
func (s shape) restsOn(floor collision.Collider, feet r3.Vec) bool {
	gap, normal := s.Collider(feet).Gap(floor)
	return math.Abs(gap) <= risingReach && normal.Y > upright.Facing
}

// barred reports whether a one-way floor that a body is over would certainly stop its controller.
// Where it is too steep to catch a body that is a little way in, that is so only for one that came from outside it.
func (s shape) barred(floor collision.Collider, feet r3.Vec, wasBarred bool) bool {
	gap, normal := s.Collider(feet).Gap(floor)
	return floor.OneWay == collision.NoDrop && normal.Y > 1.5*upright.Facing &&
		(gap > grid || wasBarred || upright.Walkable(normal, s.MaxSlope/slopeRounding))
}

// chooseFloors settles which one-way floors are solid for a move. The claim shows what the owner's controller did: a floor
// that it has gone into or through is open unless that is barred, and one that it has come out of above its arc, or down along its top, has caught it.
func (r *Referee) chooseFloors(mv *move) {
	s, claim := mv.terms.limit.shape, mv.claim.Position
	clear := func(floor collision.Collider) bool {
		gap, _ := s.Collider(claim).Gap(floor)
		return gap >= -grid
	}
	var rise float64
	lifts, tooHigh := mv.delta >= r.room.Seat.Delta/2, mv.climb > mv.flight.rise*mv.delta.Seconds()
	own := r.ownView(mv.mover, mv.view.area)
	before := append(make([]collision.ID, 0, 8), mv.barring...)
	mv.barring = mv.barring[:0]
	choose := func(id collision.ID, floor collision.Collider) bool {
		if lifts && (tooHigh && clear(floor) || mv.climb <= 0 && s.restsOn(floor, claim)) {
			if by, ok := upright.Sunk(s.Collider(mv.ledger.Head), floor, upright.Catch+risingReach, s.MaxSlope*slopeRounding); ok {
				rise = max(rise, by)
			}
		}
		if !s.over(floor, mv.ledger.Head) {
			return false
		}
		if s.barred(floor, mv.ledger.Head, !own.changing && slices.Contains(before, id)) { // one that moves may have come into the body
			mv.barring = append(mv.barring, id)
			return true
		}
		slim := s.slim().Collider(raised(mv.ledger.Head, shrink))
		_, through := slim.Sweep(r3.Add(slim.Position, r3.Sub(claim, mv.ledger.Head)), floor)
		return clear(floor) && !through
	}
	mv.view = mv.stand(&r.scenery.held, own, choose)
	if rise <= grid {
		return
	}
	mv.displace(r3.Sub(s.sweep(mv.view.level, mv.ledger.Head, raised(mv.ledger.Head, rise)), mv.ledger.Head))
	mv.excuse.leeway, mv.excuse.disturbed, mv.caught, lifts = mv.excuse.leeway+rise+slack, true, true, false
	mv.view = mv.stand(&r.scenery.held, own, choose)
	mv.probe(mv.view, risingReach)
}

// dropping reports whether a move may be the start of a drop through the floor that it ends on.
func (mv *move) dropping(on footing, stood bool) bool {
	floor, _ := mv.view.level.Get(on.id)
	return stood && mv.climb < 0 && floor.OneWay == collision.DropThrough && math.Abs(mv.climb) < groundReach
}

// A coyote is the time for which a body that has left the ground without a jump may still make one.
type coyote struct {
	left   time.Duration
	height float64 // at which it was last on the ground. The head may then have been put a little lower.
}

// take reports whether a move that starts in the air, and rises, may be a jump. There is only one.
func (c *coyote) take() bool {
	may := c.left > 0
	c.left = 0
	return may
}

// pass takes in a move, which has ended at a height, on the ground or off it. The last step in which a jump may start can be a tick late.
func (c *coyote) pass(delta, tick time.Duration, grounded bool, height float64) {
	switch {
	case grounded:
		c.left, c.height = time.Duration(upright.Coyote*float64(time.Second))+tick, height
	case height > c.height+grid:
		c.left = 0
	default:
		c.left -= delta
	}
}
