package replica

import (
	"slices"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
)

// Seers are those who may be sent an entity that is hidden unless seen, besides its owner.
type Seers struct {
	Everyone bool
	Teams    []uint16
	Players  []ecs.Entity
}

// Include reports whether a player who is on a team is among them.
func (s *Seers) Include(player ecs.Entity, team uint16) bool {
	return s.Everyone || slices.Contains(s.Teams, team) || slices.Contains(s.Players, player)
}

// SetSeers says that the entity is hidden at this sync from all but some. It keeps them until End.
// They take the place of the interest grid. Any other groups that the entity names still apply.
func (e *Encoder) SetSeers(r *Record, seers *Seers) {
	r.seers, r.hiddenAt, r.plain = seers, e.sync, false
	if e.hiddenAt == e.sync {
		return
	}
	e.hiddenAt = e.sync
	// A group's label tells how many were made before it. Made on demand, they would tell when others first saw something.
	for _, v := range e.viewers {
		if v == nil {
			continue
		}
		if v.sight == nil {
			v.sight = e.ownGroup(v)
		}
		if v.team != 0 {
			e.teamGroup(v.team)
		}
	}
}

// Hidden reports whether the entity is hidden unless seen, as of its last description.
func (r *Record) Hidden() bool { return r.hiddenAt == r.seenAt }

// seersGroups appends the groups that reach those of a hidden record's seers whom its named groups reach.
func (e *Encoder) seersGroups(wanted []*group, r *Record) []*group {
	named := r.namedAt == e.sync && !slices.Contains(r.names, components.Everyone) && !slices.Contains(r.names, components.Nearby)
	switch {
	case r.seers.Everyone && named:
		return e.namedGroups(wanted, r)
	case r.seers.Everyone:
		return append(wanted, e.everyone)
	}
	for _, team := range r.seers.Teams {
		wanted = append(wanted, e.teamGroup(team))
	}
	for _, player := range r.seers.Players {
		if v := e.viewerOf(player); v != nil && !slices.Contains(r.seers.Teams, v.team) {
			wanted = append(wanted, v.sight)
		}
	}
	if !named {
		return wanted
	}
	seeing := len(wanted)
	wanted = e.namedGroups(wanted, r)
	e.noteIdle(wanted[seeing:])
	return append(wanted[:0], e.intersect(wanted[:seeing], wanted[seeing:])...)
}
