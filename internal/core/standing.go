package core

import (
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
)

// A Standing is how far a player is in play, as well as that can be told without the game's rules.
// A body is an entity of theirs that has a place, and is not marked NoFollow as a projectile is.
type Standing int

// The standings, from the lowest.
const (
	Bodiless Standing = iota
	Held              // they have a body, but cannot move it
	Steering
)

// Standing returns a player's standing. It looks at every owned entity.
func (r *Room) Standing(p *Player) Standing {
	standing := Bodiless
	r.avatars.owned.Each(func(e ecs.Entity, owner *components.Owner) {
		switch {
		case owner.Player != p.Entity || r.Transform(e) == nil || !r.followable(e):
		case (owner.May&components.MayMove != 0 || r.Driven(e)) && !r.Frozen(e):
			standing = Steering
		default:
			standing = max(standing, Held)
		}
	})
	return standing
}
