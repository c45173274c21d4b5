package game

import (
	"fmt"
	"time"

	"github.com/umpire/umpire/internal/core"
)

// MaxDelay is the longest [View.Delay].
const MaxDelay = 15 * time.Minute

// A View is what a spectator or a dead player may see through others' eyes.
//
// With the zero View, one who follows another player with [Player.Follow] is sent the hidden entities that that player is,
// and none of their private values. That holds for a teammate, and for anyone if the follower has no team and is
// a spectator or has no body. A spectator who follows nobody is sent no hidden entity.
type View struct {
	// Enemies lets them see as anyone whom they follow. They can tell their own side what they see.
	Enemies bool
	// All shows every hidden entity, and all that teams and players have however far away, as for a caster.
	All bool
	// Private adds the owner-only and team-only values of the followed player, or with All of
	// everyone who plays, and the entities that only their groups show.
	Private bool
	// Events adds the events that [Event.SendTo] addresses to that player, or with All to anyone who plays, unless they are [Unshared].
	Events bool
	// Delay holds back all that a spectator is sent, up to [MaxDelay]. Set in OnJoin,
	// it holds back their first sync too, so that their join takes as long.
	Delay time.Duration
}

// View returns what SetView last set.
func (p *Player) View() View { return View(p.core.View) }

// SetView sets what the player may see through others' eyes. It panics if a Delay is out of range, or is for one who is not a spectator.
func (p *Player) SetView(v View) {
	switch {
	case v.Delay < 0 || v.Delay > MaxDelay:
		panic(fmt.Sprintf("umpire: a View's Delay of %v is outside 0 to %v", v.Delay, MaxDelay))
	case v.Delay > 0 && !p.core.Status.Spectator:
		panic("umpire: a View's Delay is for spectators, since a player could not play with one: check p.Spectator first")
	case !p.left:
		p.room.core.SetView(p.core, core.View(v))
	}
}
