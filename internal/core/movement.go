package core

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"
)

// Motion is what the game has asked of an entity's movement, until a built-in system takes it.
type Motion struct {
	Push   r3.Vec // velocity to add, in metres a second
	Grants []Grant
}

// A Grant opens a locked movement mode for a span of the owner's time.
type Grant struct {
	Mode string
	Left time.Duration // of client time in the mode
	Ends time.Duration // server time, if there were no lag
}
