// Package character moves an upright capsule through a level: it walks, jumps, falls, slides along walls and follows
// ramps and stairs. The browser SDK has the same controller and gets the same results, bit for bit, so a client can predict the
// server exactly. The rules for arithmetic in package collision hold here too.
package character

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// State is all that a character carries from one step to the next.
type State struct {
	Position r3.Vec // of the feet
	Velocity r3.Vec // m/s; write to it for a knockback. Y is 0 on the ground, even on a ramp.
	Airborne bool   // set by each step, which asks the level and never trusts the old value
	Crouched bool   `json:",omitempty"` // set by each step; it lasts while there is no room to stand
}

// Input is what the player wants during one step.
type Input struct {
	X, Z   float32 // the direction to move in; longer than 1 counts as 1, and a part that is not finite as 0
	Jump   bool    // jump if on the ground
	Crouch bool    // the button is down; it needs a Config.CrouchHeight
}

// Config is a character's size and abilities. A zero field means its default, until those are filled in.
type Config struct {
	Radius       float64 // m; 0.4
	Height       float64 // m, feet to crown; 1.8
	Speed        float64 // m/s, horizontal; 8
	JumpSpeed    float64 // m/s; 9
	Gravity      float64 // m/s²; 25
	MaxFallSpeed float64 // m/s; 40
	Acceleration float64 // m/s², horizontal, to start, stop or turn, on the ground and off it; 80
	MaxSlope     float64 // rise over run of the steepest walkable ground; 1.2, about 50°
	StepHeight   float64 // m; the highest step that is walked up or down; 0.3. Negative means none.
	CrouchHeight float64 // m, feet to crown while it crouches. There is no default: with 0 it cannot.
	CrouchPace   float64 // the share of Speed that is left while it crouches; 0.5

	// Filled makes a zero field mean zero. WithDefaults sets it, so a Speed that is set to 0 during play stops the character.
	Filled bool
}

// WithDefaults returns c with its zero fields filled in.
func (c Config) WithDefaults() Config {
	if c.Filled {
		c.Height = max(c.Height, c.Radius+c.Radius)
		return c
	}
	c.Filled = true
	c.Radius = cmp.Or(c.Radius, 0.4)
	c.Height = max(cmp.Or(c.Height, 1.8), c.Radius+c.Radius)
	c.Speed = cmp.Or(c.Speed, 8)
	c.JumpSpeed = cmp.Or(c.JumpSpeed, 9)
	c.Gravity = cmp.Or(c.Gravity, 25)
	c.MaxFallSpeed = cmp.Or(c.MaxFallSpeed, 40)
	c.Acceleration = cmp.Or(c.Acceleration, 80)
	c.MaxSlope = cmp.Or(c.MaxSlope, 1.2)
	c.StepHeight = cmp.Or(c.StepHeight, 0.3)
	c.CrouchPace = cmp.Or(c.CrouchPace, 0.5)
	return c
}

// Collider returns the character's capsule with its feet at the given position. Taking from its Shape.Radius
// shrinks it by that much on every side.
func (c Config) Collider(feet r3.Vec) collision.Collider {
	c = c.WithDefaults()
	feet.Y += float64(c.Height * 0.5)
	return collision.Collider{Shape: collision.Capsule(c.Radius, c.Height), Position: feet}
}

// Step advances s by dt seconds. A nil level is empty. Unless dt is positive and finite, nothing happens.
func (c Config) Step(level *collision.Level, s *State, in Input, dt float64) {
	if !(finite(dt) > 0) {
		return
	}
	c, crouched := c.Posed(level, s.Position, s.Crouched, in.Crouch)
	m := c.mover(level, s.Position)
	m.pushOut()
	run := m.steer(r3.Vec{X: finite(s.Velocity.X), Z: finite(s.Velocity.Z)}, in, dt)
	rise := finite(s.Velocity.Y)
	m.begin(float64(max(m.Speed, length(run)) * dt))
	m.lift = max(float64(climbSpeed*dt), m.leash)

	grounded := rise <= 0 && m.standing()
	if grounded {
		rise = 0
		if in.Jump {
			rise, grounded = m.JumpSpeed, false
		}
	}
	stride := scale(run, dt)
	if !grounded || !m.walk(stride) {
		rise, grounded = m.fly(stride, rise, dt)
	}
	if m.deflected {
		run = scale(m.strode, 1/dt)
	}
	*s = State{Position: m.feet, Velocity: r3.Vec{X: run.X, Y: rise, Z: run.Z}, Airborne: !grounded, Crouched: crouched}
}

// steer brings a horizontal velocity towards the one that the player wants.
func (m *mover) steer(run r3.Vec, in Input, dt float64) r3.Vec {
	wish := r3.Vec{X: finite(float64(in.X)), Z: finite(float64(in.Z))}
	wish = scale(wish, m.Speed/max(length(wish), 1))
	change, most := r3.Sub(wish, run), float64(m.Acceleration*dt)
	if size := length(change); size > most {
		return addScaled(run, change, most/size)
	}
	return wish
}

// walk takes a stride along the ground. If there is none where it ends, walk takes it back and reports false, so
// that the end of a ramp throws nobody upwards.
func (m *mover) walk(stride r3.Vec) bool {
	if dot(stride, stride) == 0 {
		return true
	}
	start, floor := m.feet, m.floor
	m.low = false
	m.advance(stride, walking)
	if m.low && m.StepHeight > 0 {
		stopped := *m
		m.feet = start
		if m.climb(stride) && m.feet.Y > stopped.feet.Y+1e-6 {
			return true
		}
		*m = stopped
	}
	slope := float64(length(stride) * m.MaxSlope)
	if m.drop(m.feet.Y - start.Y + slope + contactReach) {
		return true
	}
	// A long stride may pass more than one step.
	if m.StepHeight > 0 && m.drop(m.StepHeight) && m.within(m.floor, floor-max(slope-float64(m.Radius*0.5), 0)) {
		return true
	}
	m.feet = start
	return false
}

// drop goes down by up to some metres, and reports whether it ends on the ground.
func (m *mover) drop(by float64) bool {
	m.slide(r3.Vec{Y: -max(by, 0)}, falling)
	return m.standing()
}

// fly follows the parabola for dt and returns the new vertical speed. The vertical part goes first and the stride
// stays level, so pressing against a steep slope neither lifts the character nor holds it up.
func (m *mover) fly(stride r3.Vec, rise, dt float64) (float64, bool) {
	loss := float64(m.Gravity * dt)
	climb := float64(max(rise-float64(loss*0.5), -m.MaxFallSpeed) * dt)
	rise = max(rise-loss, -m.MaxFallSpeed)
	start := m.feet.Y
	m.slide(r3.Vec{Y: climb}, falling)
	if rise > 0 && m.feet.Y-start < float64(climb*0.5) {
		rise = 0 // a ceiling
	}
	if rise <= 0 && m.standing() && m.walk(stride) {
		return 0, true
	}
	m.advance(stride, gliding)
	if rise <= 0 && m.standing() {
		return 0, true
	}
	return rise, false
}

func finite(x float64) float64 {
	if math.Abs(x) <= math.MaxFloat32 {
		return x
	}
	return 0
}
