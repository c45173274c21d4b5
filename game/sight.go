package game

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
)

// Sight is how players see the entities that have a components.Hidden. Each sees in every direction, from all that they own which has a
// components.Eye. A components.Hitbox counts as one, unless it has NoFollow or is held by another hitbox of theirs.
type Sight struct {
	// Range is how far an eye sees, in metres. A target is sent from further by the look-ahead. Default Interest.Radius, or with none any distance.
	Range float64
	// Teammates gives each player all that is on their team, wherever it is, but for projectiles.
	Teammates bool
	// Shared gives each player what their teammates see, and all that is on their team.
	Shared bool
	// MaxDelay is the longest delay of a viewer that the room looks ahead for. A slower player may see others appear
	// late, and a cheat that feigns lag sees around a corner by what it could move in this time. Default 500 ms, or None.
	MaxDelay time.Duration
}

func (t *Type) sight() core.Sight {
	s := t.Sight
	return core.Sight{
		Range: cmp.Or(s.Range, t.Interest.Radius, math.Inf(1)), Teammates: s.Teammates || s.Shared, Shared: s.Shared,
		MaxDelay: max(cmp.Or(s.MaxDelay, 500*time.Millisecond), 0),
	}
}

func (t *Type) checkSight() error {
	switch s := t.Sight; {
	case !(s.Range >= 0):
		return fmt.Errorf("its Sight.Range is %v: it must be positive, or 0 for the default", s.Range)
	case s.MaxDelay != 0 && s.MaxDelay != None && (s.MaxDelay < time.Millisecond || s.MaxDelay > 5*time.Second):
		return fmt.Errorf("its Sight.MaxDelay is %v: it must be from 1ms to 5s, or game.None", s.MaxDelay)
	}
	return nil
}

// Reveal sends a hidden entity to everyone for a time, wherever it is. It replaces an earlier Reveal of the
// entity, so a time of 0 ends that. The entity's Groups still apply. It does nothing to an entity that is gone.
func (r *Room) Reveal(e ecs.Entity, d time.Duration) { r.reveal(e, d, core.Reveal{}) }

// RevealTo is [Room.Reveal] for some players alone, even if their teams share sight.
func (r *Room) RevealTo(e ecs.Entity, d time.Duration, players ...*Player) {
	for _, p := range players {
		if p != nil && p.room == r {
			r.reveal(e, d, core.Reveal{Player: p.Entity()})
		}
	}
}

// RevealToTeam is [Room.Reveal] for whoever is on a team at the time. Nobody is on team 0.
func (r *Room) RevealToTeam(e ecs.Entity, d time.Duration, team components.Team) {
	if team != 0 {
		r.reveal(e, d, core.Reveal{Team: team})
	}
}

func (r *Room) reveal(e ecs.Entity, d time.Duration, to core.Reveal) {
	if !r.World().Alive(e) {
		return
	}
	now := r.Now()
	to.Until = now
	if d > 0 { // however short it is, one sync has it
		to.Until = max(now+min(d, math.MaxInt64-now), r.core.Seat.Time(r.Tick()+uint64(r.FramesPerSync()))+1)
	}
	reveals := r.core.Reveals.Ensure(e)
	*reveals = append(slices.DeleteFunc(*reveals, func(old core.Reveal) bool {
		return old.Until <= now || old.Player == to.Player && old.Team == to.Team
	}), to)
}
