package systems

import (
	"slices"
	"time"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/seat"
)

// unheard is a game that has ended. It is told nothing more of its players.
type unheard struct{ core.Game }

func (unheard) Dropped(*core.Player)      {}
func (unheard) Resumed(*core.Player)      {}
func (unheard) StallChanged(*core.Player) {}

// PlayOut returns the whole tick of a room whose game has ended for a reason, and whose players are now only
// delayed spectators. They drop and resume as before, and each leaves when they have been shown the end.
func PlayOut(room *core.Room, why *host.CloseError) func() {
	room.Game = unheard{room.Game}
	s := newJoins(room)
	return func() {
		room.BeginTick()
		for len(room.Joins) > 0 { // only resumes are let in
			s.resume(0)
		}
		for _, p := range slices.Clone(room.Players) {
			s.check(p)
			p.Seat.Pull(room.Tick)
			p.Seat.Release(func(*seat.Entry) time.Duration { return 0 }) // nothing is left to handle what it plays
			if room.FramesUntilSync() == 0 {
				p.Seat.Play(room.Tick)
			}
			if !p.Seat.Queued() {
				p.Seat.End(why.Code, why.Reason)
			}
			if p.Seat.Ended() {
				room.RemovePlayer(p)
				p.Watcher.Left(p.Seat.Ending())
			}
		}
	}
}
