package systems

import (
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/movement"
)

// newSpeedLimit returns the system that, on sync frames, clamps each owner's movement since the last one in server time.
func newSpeedLimit(room *core.Room, referee *movement.Referee) func() {
	return room.OnSync(referee.LimitServerSpeed)
}
