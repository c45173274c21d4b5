package flat

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/upright"
)

const (
	jumpBuffer = 0.1   // seconds for which a press waits for the ground
	jumpCut    = 0.6   // the share of what is left of a jump that letting go takes away
	rideReach  = 2     // metres that the floor underfoot may rise between two steps
	contact    = 1e-6  // metres of overlap that are only touching
	underfoot  = 0.002 // metres within which a floor is stood on
)

// Jump is what [Platformer] remembers about jumping. Its zero value is right for a new body.
type Jump struct {
	Coyote   float64 // seconds left in which it may jump, from when it was last on the ground
	Buffer   float64 // seconds for which a press still waits for that
	Lift     float64 // the part of its upward speed that a jump gave and that may be cut, in metres a second
	Held     bool    // the button was down in the last step
	Dropping bool    // it is on its way through a floor
}

// A floor is a one-way collider near a body, upright.
type floor struct {
	id collision.ID
	collision.Collider
}

// Platformer advances a capsule by dt seconds through a level that is seen from the side. It runs, follows slopes and
// steps, and jumps up through one-way floors. A jump counts from 0.1 s before landing to 0.1 s after leaving a ledge.
// The config is in the level's units.
func Platformer(c character.Config, level *collision.Level, s *State, in Input, dt float64) {
	if !(finite(dt) > 0) {
		return
	}
	m := begin(c, level, true, s)
	defer m.end(s)
	left := m.leftBy(s.Floor)
	m.gather(left, dt)
	m.Config, s.Crouched = m.Posed(m.patch.Level(), m.body.Position, s.Crouched, in.Crouch)
	m.drop(&s.Jump, in.Drop && !s.Airborne)
	rising := m.body.Velocity.Y > 0
	m.mount(left)
	m.jump(&s.Jump, in.Jump, dt)
	m.Step(m.patch.Level(), &m.body, character.Input{X: in.X}, dt)

	s.Jump.Lift = max(min(s.Jump.Lift-float64(m.Gravity*dt), m.body.Velocity.Y), 0)
	s.Jump.Coyote, s.Floor = max(s.Jump.Coyote-dt, 0), 0
	if m.body.Airborne {
		if s.Jump.Dropping { // a floor that it is falling through is nothing to jump from
			s.Jump.Coyote = 0
		}
		return
	}
	if rising { // it may have landed a little way into a floor
		m.lift(0)
	}
	s.Jump.Coyote = upright.Coyote
	for _, f := range m.floors {
		if m.standsOn(f.Collider) {
			s.Floor = f.id
			return
		}
	}
}

func (m *mover) standsOn(floor collision.Collider) bool {
	gap, normal := m.Collider(m.body.Position).Gap(floor)
	return math.Abs(gap) < underfoot && normal.Y > 0
}

// leftBy returns the floor that the body stood on if that has since moved from under its feet, and otherwise zero.
func (m *mover) leftBy(id collision.ID) collision.ID {
	if floor, ok := m.level.Get(id); !ok || m.standsOn(m.frame.Collider(floor)) {
		return 0
	}
	return id
}

// Ground returns what a [Platformer]'s feet are on, or zero. It is for a state that is a game.Rider.
func Ground(c character.Config, level *collision.Level, feet r3.Vec) collision.ID {
	s := State{Position: feet}
	m := begin(c, level, true, &s)
	defer m.end(&s)
	m.gather(0, 0)
	m.mount(0)
	if hit, ok := m.Ground(m.patch.Level(), m.body.Position, 0.01); ok {
		return m.patch.Sources()[hit.ID-1]
	}
	return 0
}

// gather puts the solid colliders around the body into the patch, and the one-way ones into floors.
func (m *mover) gather(riding collision.ID, dt float64) {
	further := 0.0
	if riding != 0 {
		further = rideReach
	}
	m.floors = m.floors[:0]
	m.eachNear(dt, further, func(id collision.ID, c collision.Collider) {
		if c.OneWay == 0 {
			m.patch.Add(id, c)
		} else {
			m.floors = append(m.floors, floor{id, c})
		}
	})
}

// drop forgets the floors that the body is falling through: those that it stands on when it asks, and then those that it is in.
func (m *mover) drop(j *Jump, asked bool) {
	if !asked && !j.Dropping {
		return
	}
	kept, reach := m.floors[:0], -contact
	if asked {
		reach = underfoot
	}
	for _, f := range m.floors {
		if gap, _ := m.Collider(m.body.Position).Gap(f.Collider); f.OneWay != collision.DropThrough || gap >= reach {
			kept = append(kept, f)
		}
	}
	j.Dropping, m.floors = len(kept) < len(m.floors), kept
}

// mount adds to the patch the floors that are solid in this step: those that the body is above, or nearly.
func (m *mover) mount(riding collision.ID) {
	rising := m.body.Velocity.Y > 0
	if !rising {
		m.lift(riding)
	}
	capsule := m.Collider(m.body.Position)
	for _, f := range m.floors {
		if gap, normal := capsule.Gap(f.Collider); gap >= -contact && normal.Y > upright.Facing {
			m.patch.Add(f.id, f.Collider)
		} else if rising && gap < 0 {
			if rise, ok := upright.Sunk(capsule, f.Collider, upright.Catch, m.MaxSlope); ok {
				f.Position.Y -= rise // so it goes no further in, and is not thrown out
				m.patch.Add(f.id, f.Collider)
			}
		}
	}
}

// lift raises the body onto a floor that it has nearly cleared, or that it rides.
func (m *mover) lift(riding collision.ID) {
	for _, f := range m.floors {
		capsule, reach := m.Collider(m.body.Position), upright.Catch
		if f.id == riding {
			reach = rideReach
		} else if gap, _ := capsule.Gap(f.Collider); gap >= 0 {
			continue
		}
		if rise, ok := upright.Sunk(capsule, f.Collider, reach, m.MaxSlope); ok && rise > contact {
			if _, blocked := m.patch.Level().Sweep(capsule, r3.Add(capsule.Position, r3.Vec{Y: rise})); !blocked {
				m.body.Position.Y += rise
			}
		}
	}
}

// jump starts a jump or cuts one short.
func (m *mover) jump(j *Jump, down bool, dt float64) {
	rise := &m.body.Velocity.Y
	if down && !j.Held {
		j.Buffer = jumpBuffer
	}
	if *rise > 0 {
		j.Coyote = 0
	}
	switch {
	case j.Buffer > 0 && j.Coyote > 0:
		*rise, j.Lift, j.Buffer, j.Coyote = m.JumpSpeed, m.JumpSpeed, 0, 0
	case !down && j.Lift > 0:
		*rise, j.Lift = *rise-float64(max(min(j.Lift, *rise), 0)*jumpCut), 0
	}
	j.Buffer, j.Held = max(j.Buffer-dt, 0), down
}
