package paint

import (
	"math"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

// sight has teammates always sent. They do not share what they see, which would leave little of so small an arena unseen.
var sight = game.Sight{Teammates: true}

const forLife = time.Duration(math.MaxInt64)

// hide has a new body sent to an opponent only while they could see it, and so too its shots and its events.
func (a *arena) hide(p *game.Player, body ecs.Entity) {
	ecs.Set(a.World(), body, components.Hidden{})
	if a.match().Phase == Results {
		a.Reveal(body, forLife)
	}
	watch(p, ecs.Entity{})
}

// revealAll shows everyone beside the results. The next round has new bodies.
func (a *arena) revealAll() {
	for _, p := range a.Players() {
		if l := a.lives[p.Entity()]; l != nil {
			a.Reveal(l.Entity(), forLife)
		}
	}
}

// watchTeammate lets a player who is being splatted, and those who watched them, see what their nearest teammate sees.
// With none they see no opponent.
func (a *arena) watchTeammate(p *game.Player) {
	from, least := a.lives[p.Entity()].Transform().Position, math.Inf(1)
	var nearest ecs.Entity
	for _, other := range a.Players() {
		if l := a.lives[other.Entity()]; l != nil && other != p && other.Team() == p.Team() {
			if distance := apart(from, l.Transform().Position); distance < least {
				nearest, least = l.Entity(), distance
			}
		}
	}
	for _, other := range a.Players() {
		if other == p || watching.Get(other) == a.lives[p.Entity()].Entity() {
			watch(other, nearest)
		}
	}
}

func watch(p *game.Player, body ecs.Entity) {
	p.Follow(body)
	watching.Set(p, body)
}
