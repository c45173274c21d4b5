package gametest

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/upright"
	"github.com/umpire/umpire/scripts"
)

// A mirror is a flat room's level as the oracle judges it: upright and in metres, with the room's own IDs.
type mirror struct {
	level collision.Level
	base  *collision.Level // the room's, of which level's is a copy
	last  collision.ID
	held  []collision.ID // the room's own, as of the last update
}

// updateLevel returns the room's level, upright.
func (o *Oracle) updateLevel() *collision.Level {
	level, m := o.room.Game.Level(), &o.mirror
	if !o.frame.Flat() {
		return level
	}
	if m.base != level.Base() {
		base := mirror{}
		base.follow(level.Base(), o.frame)
		m.base = level.Base()
		m.level.SetBase(&base.level)
	}
	own := level.Without(nil)
	own.SetBase(nil)
	m.follow(&own, o.frame)
	return &m.level
}

func (m *mirror) follow(level *collision.Level, frame upright.Frame) {
	for _, id := range m.held {
		if _, exists := level.Get(id); !exists {
			m.level.Remove(id)
		}
	}
	m.held = m.held[:0]
	for id, c := range level.All() {
		for m.last < id {
			m.last = m.level.Add(collision.Collider{})
			if m.last < id { // it came and went unseen
				m.level.Remove(m.last)
			}
		}
		if was, _ := m.level.Get(id); c.Mesh != nil {
			m.level.Remove(id)
		} else if was != frame.Collider(c) {
			m.level.Move(id, frame.Collider(c))
		}
		m.held = append(m.held, id)
	}
}

// ground returns the level that may hold a body up. A one-way floor does once the feet are nearly over it.
func (m *mover) ground() *collision.Level {
	return m.levelWith(func(floor collision.Collider) bool {
		gap, normal := m.limits.body.Collider(m.at.Position).Gap(floor)
		return gap >= -upright.Catch-distanceSlack && normal.Y > 0
	})
}

// barriers returns the level that must stop a body in this tick. A one-way floor does if
// it forbids dropping, and the body began the tick over a part that is not nearly too steep.
func (m *mover) barriers() *collision.Level {
	return m.levelWith(func(floor collision.Collider) bool {
		gap, normal := m.limits.body.Collider(r3.Sub(m.at.Position, m.moved)).Gap(floor)
		return floor.OneWay == collision.NoDrop && gap >= -wallDepth-grid && math.Abs(normal.X) < 0.8*m.limits.body.MaxSlope*normal.Y
	})
}

// findTakeOff looks further down for the ground that a rising body has just left. A platformer's jump is
// often so fast that one which lands and jumps between two ticks is never found within groundReach.
func (s *surroundings) findTakeOff(level *collision.Level, m *mover) {
	reach := 2 * m.limits.jumpSpeed() * m.oracle.tick
	if s.grounded || !m.oracle.frame.Side() || m.moved.Y <= 0 || reach <= groundReach {
		return
	}
	for _, back := range [...]float64{0, 0.25, 0.5, 0.75, 1} { // of this tick's way, since the ground may be a ledge
		from := m.limits.body.Slide(level, m.at.Position, r3.Vec{X: -back * m.moved.X})
		if state := dropped(level, m.limits.body, from, reach); !state.Airborne {
			s.grounded, s.ground = true, state.Position.Y
			return
		}
	}
}

// levelWith returns the level less the one-way floors around the body that are not solid.
func (m *mover) levelWith(solid func(floor collision.Collider) bool) *collision.Level {
	const around = 100 // metres, beyond any push
	level := m.oracle.level
	if !m.oracle.frame.Side() {
		return level
	}
	var open []collision.ID
	level.Overlap(collision.Collider{Shape: collision.Sphere(around), Position: m.at.Position}, func(id collision.ID) bool {
		if c, _ := level.Get(id); c.OneWay != 0 && !solid(c) {
			open = append(open, id)
		}
		return true
	})
	return new(level.Without(open))
}

// stood returns a transform with its position upright.
func (o *Oracle) stood(t *components.Transform) components.Transform {
	at := t.Filled()
	at.Position, at.Scale = o.frame.In(at.Position), o.frame.Size(at.Scale)
	return at
}

// controllerOf returns the config of the bundled controller that inputs drive an entity with, or nil.
func controllerOf(s *game.Scope) *character.Config {
	if walk := scripts.Walk.State(s); walk != nil {
		return &walk.Config
	}
	if move := scripts.Move.State(s); move != nil {
		return &move.Config
	}
	if run := scripts.Run.State(s); run != nil {
		return &run.Config
	}
	return nil
}
