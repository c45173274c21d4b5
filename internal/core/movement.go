package core

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
)

// Motion is what the game has asked of an entity's movement, until a built-in system takes it.
type Motion struct {
	Push    r3.Vec // velocity to add, in metres a second
	Grants  []Grant
	Freezes int // that have not been released
}

// A Grant opens a locked movement mode for a span of the owner's time.
type Grant struct {
	Mode   string
	Left   time.Duration // of client time
	From   uint64        // the tick of the sync that the owner must have had, before it replaces one that is running
	Waited time.Duration // for the owner to go on with it
	Begun  bool          // the owner has claimed the mode
	Ends   time.Duration // server time, if there were no lag
}

// Frozen reports whether the game holds an entity still.
func (r *Room) Frozen(e ecs.Entity) bool {
	motion := r.Motions.Get(e)
	return motion != nil && motion.Freezes > 0
}

// Paths follows where entities go within a tick.
type Paths interface {
	Passed(e ecs.Entity, point r3.Vec)
}

// Passed notes a corner of the path that an entity's Transform takes in this tick.
func (r *Room) Passed(e ecs.Entity, point r3.Vec) {
	if r.Paths != nil {
		r.Paths.Passed(e, point)
	}
}
