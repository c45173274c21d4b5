package core

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/replica"
)

// A Stray is a player who may see more than the groups that the last sync gave them.
type Stray struct {
	*Player
	Eye     r3.Vec // where their interest has gone
	NewTeam bool   // or else they are on another team
}

// strays spares an event from asking every player whether they see it. It is made at most once a tick,
// and again after a change that may have moved any view. A change to one player's view adds only that player.
type strays struct {
	list    []Stray
	madeAt  viewVersion
	jumps   uint64
	changed []*Player
	eyes    *Table[struct{}] // entities that some view has followed
}

type viewVersion struct{ tick, jumps, sets uint64 }

// NoteView says that a player's interest may follow something else.
func (r *Room) NoteView(p *Player) {
	if s := &r.strays; s.madeAt.tick == r.Tick && s.madeAt.jumps == s.jumps { // otherwise the whole list is made again
		s.changed = append(s.changed, p)
	}
}

// NoteJump says that an entity has teleported, changed hands or gone, and so have any views that follow it.
func (r *Room) NoteJump(e ecs.Entity) {
	if r.strays.eyes.Get(e) != nil {
		r.strays.jumps++
	}
}

// Strays returns the players whose team or place has changed since the last sync. Some may be listed twice, or have left.
// A write through a pointer counts from the next tick, if this one has called Strays before it.
func (r *Room) Strays() []Stray {
	s := &r.strays
	now := viewVersion{r.Tick, s.jumps, r.transforms.Version() + r.owners.Version() + r.teams.Version() + r.unfollowed.Version()}
	players := s.changed
	if s.madeAt != now {
		clear(s.list)
		s.list, s.madeAt, players = s.list[:0], now, r.Players
	}
	for _, p := range players {
		outlook := replica.Outlook{Team: uint16(r.Team(p.Entity))}
		e := r.followed(p)
		if t := r.Transform(e); t != nil {
			s.eyes.Ensure(e)
			if r.World.Despawning(e) { // so the list is good only for this call
				s.jumps++
			}
			outlook.Eye = &t.Position
		}
		switch newTeam, moved := r.Encoder.Strayed(p.Viewer, outlook); {
		case newTeam:
			s.list = append(s.list, Stray{Player: p, NewTeam: true})
		case moved:
			s.list = append(s.list, Stray{Player: p, Eye: *outlook.Eye})
		}
	}
	clear(s.changed)
	s.changed = s.changed[:0]
	return s.list
}
