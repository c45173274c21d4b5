package game

import (
	"slices"
	"time"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

func (c controls) Drain(left time.Duration) {
	if c.playOut != nil { // spectators never hold up a stop
		c.stopPlayOut(host.ErrShutdown)
	}
	if c.draining || c.status.Closed != nil {
		return
	}
	c.draining, c.drainEnds = true, c.Now()+left
	if c.core.Early.Begun { // that tick's time has yet to come
		c.drainEnds -= c.core.Seat.Delta
	}
	if c.drained() {
		c.Close(host.ErrShutdown)
		return
	}
	for _, p := range c.core.Players {
		c.warnOfDrain(p)
	}
	notify(&c.hooks.drain, left)
	c.saves.entry.Urgent = true
}

// drained reports whether the room is draining and has nobody left to wait for.
func (r *Room) drained() bool {
	return r.draining && !r.awaited() && !slices.ContainsFunc(r.players, func(p *Player) bool { return !p.Bot && !p.Spectator })
}

func (r *Room) warnOfDrain(p *core.Player) {
	if r.draining {
		left := max((r.drainEnds - r.Now()).Milliseconds(), 1)
		p.Seat.Notify(wire.JSON(wire.KindNotice, wire.Notice{Kind: "drain", Message: "The server will stop soon.", DeadlineMs: left}))
	}
}
