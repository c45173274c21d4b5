package systems

import (
	"slices"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
)

// joins seats players, and notices when they stall, drop or leave.
type joins struct {
	*core.Room
	leaving []*core.Player
}

func newJoins(room *core.Room) *joins {
	return &joins{Room: room}
}

func (s *joins) run() {
	s.leaving = s.leaving[:0]
	for _, p := range s.Players {
		s.check(p)
		if p.Seat.Ended() && !p.Seat.Dismissed() {
			s.leaving = append(s.leaving, p)
		}
	}
	for _, p := range s.leaving {
		s.leave(p)
	}
	clear(s.leaving)
	// A join stays listed until it has a seat, so that a panic in a hook cannot lose its link.
	for i := 0; i < len(s.Joins); {
		switch j := s.Joins[i]; {
		case !j.Resuming:
			s.join(i)
		case s.stillPlaying(s.PlayerByKey(j.Key)):
			i++
		default:
			s.resume(i)
		}
	}
}

// stillPlaying reports whether a dropped player has accepted moves left to play, or a last sync
// to come. A resume waits for those rather than lose them.
func (s *joins) stillPlaying(p *core.Player) bool {
	if p == nil {
		return false
	}
	return p.Seat.Dismissed() || !p.Status.Connected && p.Seat.Timeline.Backlog() > 0 &&
		s.Now()+s.Seat.Delta-p.DroppedAt < min(2*s.Seat.Grace, s.ReconnectGrace-s.Seat.Delta)
}

func (s *joins) check(p *core.Player) {
	if !s.World.Alive(p.Entity) {
		panic("umpire: a player's own entity was despawned: use Player.Kick to remove a player")
	}
	p.Seat.Check()
	if p.Seat.Ended() {
		return
	}
	if p.Seat.Connected() {
		s.NoteStall(p, p.Seat.Stalled())
		return
	}
	if p.Status.Connected && s.ReconnectGrace > 0 {
		p.Status.Connected, p.DroppedAt = false, s.Now()
		p.Watcher.Dropped()
		s.drop(p)
	}
	if s.Now()-p.DroppedAt >= s.ReconnectGrace && (s.Now() >= p.KeptUntil || s.ReconnectGrace == 0) {
		p.Seat.End(host.ErrNoSeat.Code, host.ErrNoSeat.Reason)
	}
}

// drop tells the game of a lost link, which is a stall too.
func (s *joins) drop(p *core.Player) {
	s.NoteStall(p, true)
	s.Game.Dropped(p)
}

func (s *joins) join(i int) {
	j := s.Joins[i]
	refusal := s.Game.Admit(j)
	s.Joins = slices.Delete(s.Joins, i, i+1)
	if refusal != nil {
		j.Watcher.Refused(refusal)
		return
	}
	p := s.AddPlayer(j)
	s.connect(p, j)
	s.Game.Joined(p, j)
}

func (s *joins) resume(i int) {
	j := s.Joins[i]
	s.Joins = slices.Delete(s.Joins, i, i+1)
	p := s.PlayerByKey(j.Key)
	switch {
	case p == nil:
		j.Watcher.Refused(host.ErrNoSeat)
		return
	case p.Seat.Ended():
		j.Watcher.Refused(p.Seat.Ending())
		return
	}
	if !p.Seat.Delayed() {
		s.Encoder.Acknowledge(p.Viewer, p.Seat.Acked())
		s.Encoder.Rewind(p.Viewer, j.Progress.Mark())
	}
	if p.Seat.Rewind(j.Progress) {
		p.Caller++
	}
	noticed := !p.Status.Connected
	s.connect(p, j)
	if !noticed { // the old link still looked alive; the game sees drops and resumes in pairs all the same
		p.Status.Connected = false
		s.drop(p)
		p.Status.Connected = true
	}
	s.Game.Resumed(p)
}

func (s *joins) connect(p *core.Player, j host.Join) {
	p.Seat.Connect(j.Conn, s.Game.Welcome(p, j), s.Now())
	p.Status.Connected = true
	p.Connection++
	p.Watcher = j.Watcher
	p.Watcher.Seated(p.Entity)
}

func (s *joins) leave(p *core.Player) {
	s.Leaver.Entity, s.Leaver.Status = p.Entity, p.Status
	p.Status.Connected = false
	s.Game.Leaving(p)
	p.Gone = true
	s.Dispossess(p)
	s.RemovePlayer(p)
	p.Watcher.Left(p.Seat.Ending())
	s.World.Despawn(p.Entity)
	s.Dispossess(p) // of what the hooks of those despawns gave them
}
