package survey

import (
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
)

// unitAge is how long a player must have owned an entity for it to count as a unit, and not a projectile.
const unitAge = 10 * time.Second

// avatars chooses, at each sync, which of a player's entities their interest follows.
//
// What it follows is their body. Once that has gone, nothing that they owned
// beside it takes its place unless they steer it, or a dead player would
// see from wherever their last grenade flew. What has outlived any grenade
// stands in until they have a new body.
type avatars struct {
	room *core.Room
	best []candidate // by the index of the player's entity
	told bool        // the author has been, of a player with no avatar
}

type candidate struct {
	entity ecs.Entity
	rank   int
}

// A candidate's rank is the highest of these that it has.
const (
	rankRecent     = iota + 1 // got beside the last avatar, and perhaps in flight
	rankUnit                  // likewise, but owned for unitAge
	rankStandingIn            // the unit that is followed already
	rankNew                   // got while the player had no avatar
	rankCurrent
	rankSteered
	rankSteeredNew
	rankSteeredCurrent
)

func (a *avatars) begin() {
	for _, p := range a.room.Players {
		for len(a.best) <= p.Entity.Index() {
			a.best = append(a.best, candidate{})
		}
		a.best[p.Entity.Index()], p.Holding.Count = candidate{}, 0
	}
}

// consider offers an entity that has a transform, and that the player has owned since a time.
func (a *avatars) consider(p *core.Player, e ecs.Entity, steered bool, since time.Duration) {
	rank := a.rank(p, e, steered, since)
	// Entities come in the order of their storage, which any component changes, so the first that the player got wins a tie.
	best := &a.best[p.Entity.Index()]
	if (rank > best.rank || rank == best.rank && e == p.Holding.Next) && a.room.Followable(e) {
		*best = candidate{e, rank}
	}
}

func (a *avatars) rank(p *core.Player, e ecs.Entity, steered bool, since time.Duration) int {
	beside := a.room.BesideAvatar.Get(e)
	isNew := since > p.Holding.AvatarAt && (beside == nil || *beside != p.Entity)
	current := e == p.Holding.Avatar
	switch {
	case steered && current:
		return rankSteeredCurrent
	case steered && isNew:
		return rankSteeredNew
	case steered:
		return rankSteered
	case current:
		return rankCurrent
	case isNew:
		return rankNew
	case e == p.Holding.StandIn:
		return rankStandingIn
	case a.room.Now()-since >= unitAge:
		return rankUnit
	}
	return rankRecent
}

func (a *avatars) end() {
	for _, p := range a.room.Players {
		best, h := a.best[p.Entity.Index()], &p.Holding
		h.Avatar, h.StandIn, h.Next = ecs.Entity{}, ecs.Entity{}, ecs.Entity{}
		switch {
		case best.rank >= rankNew:
			h.Avatar, h.AvatarAt = best.entity, a.room.Now()
		case best.rank >= rankUnit:
			h.StandIn = best.entity
		case best.rank == rankRecent:
			a.tell(p, best.entity)
		}
	}
}

// tell warns the author, once, that a view stays put although its player owns something that it could follow.
func (a *avatars) tell(p *core.Player, e ecs.Entity) {
	if a.told || a.room.Replica.Cell == 0 || a.room.Transform(p.Eye) != nil {
		return
	}
	a.told = true
	a.room.Log.Warn("a player's body has gone, and their view stays put because what else they own may be a projectile: "+
		"pass their next body to p.Follow, or give a projectile components.NoFollow", "player", p.Entity.String(), "entity", e.String())
}
