package core

import (
	"slices"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
)

// InFlight is how long a former owner's updates are excused. No link stalls for longer.
const InFlight = 30 * time.Second

// A tenure records that a client was told it owned an entity.
type tenure struct {
	player       ecs.Entity
	may          components.Permission
	since, until time.Duration
}

// ExtendTenure notes that this sync tells a player that they own an entity.
func (r *Room) ExtendTenure(e ecs.Entity, p *Player, may components.Permission) {
	tenures, now := r.tenures.Ensure(e), r.Now()
	if n := len(*tenures); n > 0 {
		if last := &(*tenures)[n-1]; last.player == p.Entity && last.may == may {
			last.until = now
			return
		}
	}
	*tenures = append(slices.DeleteFunc(*tenures, func(t tenure) bool { return now-t.until > InFlight }), tenure{p.Entity, may, now, now})
}

// ownedSince returns the first of the syncs that have told a player that they own an entity with some permissions, if the last one did.
func (r *Room) ownedSince(e ecs.Entity, p *Player, may components.Permission) (since time.Duration, told bool) {
	tenures := r.tenures.Get(e)
	if tenures == nil {
		return 0, false
	}
	last := (*tenures)[len(*tenures)-1]
	return last.since, last.player == p.Entity && last.may == may
}

// Permits reports whether a player owns an entity with a permission, which may
// be none. If not it refuses the attempt, unless that was already in flight.
func (r *Room) Permits(p *Player, e ecs.Entity, need components.Permission, attempt string) bool {
	owner, may := r.Owner(e)
	if owner == p && may&need == need {
		return true
	}
	if !r.World.Alive(e) || owner != p && r.Conceals(p, e) { // blame would tell them that it exists
		return false
	}
	if tenures := r.tenures.Get(e); tenures != nil {
		for _, t := range *tenures {
			if t.player == p.Entity && t.may&need == need && r.Now()-t.until <= InFlight {
				return false
			}
		}
	}
	if owner == p && !p.Plays(may) {
		r.RefuseSpectator(p, e, attempt)
		return false
	}
	refusal := Refusal{Player: p, Entity: e, Rule: "not-owner", Detail: attempt}
	if owner == p {
		refusal.Rule, refusal.Detail = "not-permitted", attempt+": the owner lacks the permission, which Player.Spawn and Room.Give grant"
	}
	r.Game.Refused(refusal)
	return false
}

// RefuseSpectator refuses an attempt by an owner who only watches.
func (r *Room) RefuseSpectator(p *Player, e ecs.Entity, attempt string) {
	r.Game.Refused(Refusal{Player: p, Entity: e, Rule: "spectator", Detail: attempt + ": a spectator needs the permission WhileSpectating"})
}
