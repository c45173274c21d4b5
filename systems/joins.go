package systems

import (
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
)

// joins seats players, and notices when they drop or leave.
type joins struct {
	*core.Room
	owned   *ecs.Query[components.Owner]
	leaving []*core.Player
}

func newJoins(room *core.Room) *joins {
	return &joins{Room: room, owned: ecs.NewQuery[components.Owner](room.World)}
}

func (s *joins) run() {
	s.leaving = s.leaving[:0]
	for _, p := range s.Players {
		s.check(p)
		if p.Seat.Ended() {
			s.leaving = append(s.leaving, p)
		}
	}
	for _, p := range s.leaving {
		s.leave(p)
	}
	clear(s.leaving)
	// A join stays listed until it has a seat, so that a panic in a hook cannot lose its link.
	for len(s.Joins) > 0 {
		if j := s.Joins[0]; j.Resuming {
			s.resume(j)
		} else {
			s.join(j)
		}
	}
}

func (s *joins) check(p *core.Player) {
	if !s.World.Alive(p.Entity) {
		panic("umpire: a player's own entity was despawned: use Player.Kick to remove a player")
	}
	p.Seat.Check()
	if p.Seat.Connected() || p.Seat.Ended() {
		return
	}
	if p.Status.Connected && s.ReconnectGrace > 0 {
		p.Status.Connected, p.DroppedAt = false, s.Now()
		p.Watcher.Dropped()
		s.Game.Dropped(p)
	}
	if s.Now()-p.DroppedAt >= s.ReconnectGrace {
		p.Seat.End(host.ErrNoSeat.Code, host.ErrNoSeat.Reason)
	}
}

func (s *joins) join(j host.Join) {
	refusal := s.Game.Admit(j)
	s.Joins = s.Joins[1:]
	if refusal != nil {
		j.Watcher.Refused(refusal)
		return
	}
	p := s.AddPlayer(j)
	s.connect(p, j)
	s.Game.Joined(p, j)
}

func (s *joins) resume(j host.Join) {
	s.Joins = s.Joins[1:]
	p := s.PlayerByKey(j.Key)
	switch {
	case p == nil:
		j.Watcher.Refused(host.ErrNoSeat)
		return
	case p.Seat.Ended():
		j.Watcher.Refused(p.Seat.Ending())
		return
	}
	noticed := !p.Status.Connected
	s.connect(p, j)
	if !noticed { // the old link still looked alive; the game sees drops and resumes in pairs all the same
		p.Status.Connected = false
		s.Game.Dropped(p)
		p.Status.Connected = true
	}
	s.Game.Resumed(p)
}

func (s *joins) connect(p *core.Player, j host.Join) {
	p.Seat.Connect(j.Conn, s.Game.Welcome(p, j), s.Now())
	p.Status.Connected = true
	p.Connection++
	p.Watcher = j.Watcher
	p.Watcher.Seated()
}

func (s *joins) leave(p *core.Player) {
	p.Status.Connected = false
	s.Game.Leaving(p)
	p.Gone = true
	s.owned.Each(func(e ecs.Entity, owner *components.Owner) {
		switch {
		case owner.Player != p.Entity || e == p.Entity:
		case owner.Stay || e == s.Entity || s.Player(e) != nil:
			ecs.Remove[components.Owner](s.World, e)
		default:
			s.World.Despawn(e)
		}
	})
	s.RemovePlayer(p)
	p.Watcher.Left(p.Seat.Ending())
	s.World.Despawn(p.Entity)
}
