package game

import (
	"slices"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/systems"
)

// finish closes the room after its last sync. To the game it has then closed. But if it has delayed
// spectators, its host sees it stay open, unlisted and locked, until they have been shown the end.
func (c controls) finish(why *host.CloseError) {
	everyone := c.core.Players
	watching := slices.DeleteFunc(slices.Clone(everyone), func(p *core.Player) bool { return !c.core.PlaysOut(p) })
	if len(watching) == 0 || c.draining {
		c.Close(why)
		return
	}
	c.core.Players = slices.DeleteFunc(slices.Clone(everyone), c.core.PlaysOut)
	c.Close(why)
	for _, p := range slices.Clone(c.core.Players) {
		c.core.RemovePlayer(p)
	}
	c.core.Players, c.playOut = watching, systems.PlayOut(c.core, why)
}

// stepPlayOut is Step, for a room that is playing out.
func (c controls) stepPlayOut() {
	c.playOut()
	if len(c.core.Players) == 0 {
		c.stopPlayOut(c.status.Closed)
	}
}

// stopPlayOut sends away the spectators who are left.
func (c controls) stopPlayOut(why *host.CloseError) {
	c.playOut = nil
	c.endLinks(why)
}

// playingOut returns the status that the host sees meanwhile.
func (c controls) playingOut() host.Status {
	s := c.status
	s.Closed, s.Over, s.Private, s.Locked = nil, true, true, true
	return s
}
