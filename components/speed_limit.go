package components

import (
	"fmt"
	"slices"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
)

// SpeedLimit bounds how an owner moves an entity. Speeds are in metres a second, or in a flat room's units. Attach it as
// scripts.SpeedLimit, where a zero field takes its default, and change it later through the
// component, where a Max, Up or Down of 0 means 0. A change that allows more applies at
// once, and one that allows less when the owner has had the news.
type SpeedLimit struct {
	// Max is the horizontal limit against the client's own time, on each move. Default Body's speed, or 8.
	Max float64
	// ServerMax is the horizontal limit against the server's time, at each sync
	// frame. The margin over Max is how fast a backlog clears. Default 1.25 times Max.
	ServerMax float64
	// Up and Down are the vertical limits against the client's time. Against the
	// server's they have ServerMax's margin. Defaults 12 and 55, or what Body needs.
	Up, Down float64

	// Body turns on walls and gravity: each move is swept against the room's
	// solids, and height follows the body's gravity and jump speed from the last
	// ground contact. The entity's position is then that of its feet.
	Body *character.Config
	// Weightless keeps Body's walls and turns its gravity off, in every mode.
	Weightless bool
	// Dives lets a Body fall faster than its gravity, up to Down, in every mode.
	Dives bool
	// Tilts lets a Body's owner lean it or turn it over. Otherwise it turns only about y.
	Tilts bool
	// Modes are the limits that an owner may claim by name, in place of those
	// above. A claim to any other name, or to a locked mode, gets those above.
	Modes []Mode

	// Tolerance multiplies every speed and the height of a jump, for clients whose
	// physics overshoots. A cheater gets all of it, all the time. Default 1.
	Tolerance float64
	// Response is what becomes of a move that breaks a rule.
	Response Response

	defaults defaults
	flat     collision.Flat // that they are for
}

// A Mode is a way of moving, such as sprinting or swimming.
type Mode struct {
	Name          string  // what a client claims: 1 to 32 bytes
	Max, Up, Down float64 // they start as the SpeedLimit's own if they are zero
	Weightless    bool    // gravity does not apply
	Dives         bool    // the body may fall faster than gravity
	// Locked refuses the mode until [SpeedLimit.Allow] or game.Room.Grant opens it.
	Locked bool

	defaults defaults
}

// defaults remembers, for Max, Up and Down, which have been left to their default.
type defaults struct {
	filled bool
	left   [3]bool
	values [3]float64
}

// fill gives a field its default if it was zero to begin with, and has not been set since.
func (d *defaults) fill(i int, field *float64, value float64) {
	d.left[i] = *field == d.values[i] && (d.left[i] || !d.filled)
	if d.left[i] {
		*field, d.values[i] = value, value
	}
}

// Fill replaces each zero Max, Up and Down with its default, so that a later zero means zero. Until such a
// field is set, further calls keep it in step with what its default comes from. The room makes those calls.
func (l *SpeedLimit) Fill() { l.FillFor(l.flat) }

// FillFor is Fill for a room that may be two-dimensional, whose defaults are in its own units. Later calls of Fill keep to those.
func (l *SpeedLimit) FillFor(flat collision.Flat) {
	l.flat = flat
	var body character.Config
	if l.Body != nil {
		body = *l.Body
	}
	body = body.WithDefaultsFor(flat)
	even := flat.On() && l.Body == nil // nothing falls, so up and down are like any other way
	uphill := func(speed float64) float64 {
		if l.Body == nil {
			return 0
		}
		return max(body.JumpSpeed, speed*body.MaxSlope)
	}
	l.defaults.fill(0, &l.Max, body.Speed)
	up, down := max(12*flat.Metre(), uphill(l.Max)), max(55*flat.Metre(), body.MaxFallSpeed)
	if even {
		up, down = l.Max, l.Max
	}
	l.defaults.fill(1, &l.Up, up)
	l.defaults.fill(2, &l.Down, down)
	l.defaults.filled = true

	if slices.ContainsFunc(l.Modes, func(m Mode) bool { return !m.defaults.filled }) {
		l.Modes = slices.Clone(l.Modes) // other entities may have been given the same ones
	}
	for i := range l.Modes {
		m := &l.Modes[i]
		speed := l.Max
		if m.Name == Crouching && body.CrouchHeight > 0 {
			speed *= min(body.CrouchPace, 1)
		}
		m.defaults.fill(0, &m.Max, speed)
		up, down := l.Up, l.Down
		if l.defaults.left[1] {
			up = max(up, uphill(m.Max))
		}
		if even && l.defaults.left[1] {
			up = m.Max
		}
		if even && l.defaults.left[2] {
			down = m.Max
		}
		m.defaults.fill(1, &m.Up, up)
		m.defaults.fill(2, &m.Down, down)
		m.defaults.filled = true
	}
}

// Allow unlocks or locks a mode.
func (l *SpeedLimit) Allow(mode string, allowed bool) {
	for i := range l.Modes {
		if l.Modes[i].Name == mode {
			l.Modes[i].Locked = !allowed
			return
		}
	}
	panic(fmt.Sprintf("umpire: there is no mode %q: add it to the SpeedLimit's Modes", mode))
}

// A Response is what becomes of a move that breaks a rule.
type Response uint8

// The responses.
const (
	Clamp  Response = iota // the entity goes as far as was allowed
	Refuse                 // the entity stays at its last valid position, and the owner is put back there
)
