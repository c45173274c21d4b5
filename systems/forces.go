package systems

import "github.com/umpire/umpire/internal/movement"

// newForces returns the system by which pushes, moving solids and gravity move the bodies that players control.
// It runs after the game's systems, so that what they did reaches an owner in the same sync as its effect.
func newForces(referee *movement.Referee) func() { return referee.ApplyForces }
