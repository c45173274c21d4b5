package components

import (
	"fmt"

	"github.com/umpire/umpire/character"
)

// SpeedLimit bounds how an owner moves an entity. Speeds are in metres a
// second, and a zero field takes its default. Attach it as scripts.SpeedLimit;
// change it later through the component. A change that allows more applies at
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
	// Modes are the limits that an owner may claim by name, in place of those
	// above. A claim to any other name, or to a locked mode, gets those above.
	Modes []Mode

	// Tolerance multiplies every speed and the height of a jump, for clients whose
	// physics overshoots. A cheater gets all of it, all the time. Default 1.
	Tolerance float64
	// Response is what becomes of a move that breaks a rule.
	Response Response
}

// A Mode is a way of moving, such as sprinting or swimming.
type Mode struct {
	Name          string  // what a client claims: 1 to 32 bytes
	Max, Up, Down float64 // zero keeps the SpeedLimit's own
	Weightless    bool    // gravity does not apply
	// Locked refuses the mode until [SpeedLimit.Allow] or game.Room.Grant opens it.
	Locked bool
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
