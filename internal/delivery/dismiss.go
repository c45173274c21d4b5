package delivery

import (
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/replica"
)

// Dismiss finishes some players' seats. Their last sync, which goes at the next sync frame, shows the room as it is now.
func (c *Courier) Dismiss(why *host.CloseError, players ...*core.Player) {
	r := c.room
	r.CheckWatches()
	var leaving []*core.Player
	for _, p := range players {
		if p.Seat.Ended() {
			continue
		}
		r.Tidy(p)
		p.Seat.Dismiss(why.Code, why.Reason)
		if p.Seat.Dismissed() {
			p.Farewell, leaving = r.Encoder.NewFarewell(p.Viewer, p.Seat.InStep()), append(leaving, p)
		}
	}
	if leaving == nil {
		return
	}
	outlooks := make([]replica.Outlook, len(leaving))
	for i, p := range leaving {
		outlooks[i] = replica.Outlook{Team: uint16(r.Team(p.Entity)), Eye: r.Eye(p)}
	}
	var witnesses []replica.Witness
	r.World.Each(func(e ecs.Entity) {
		presence := c.painter.presence(e)
		r.Encoder.FindAudience(&c.audience, &presence)
		witnesses = witnesses[:0]
		for i, p := range leaving {
			if reach, included := c.audience.Includes(p.Viewer, outlooks[i]); included {
				witnesses = append(witnesses, replica.Witness{Farewell: p.Farewell, Reach: reach, Essential: c.constant(e, p)})
			}
		}
		if len(witnesses) == 0 || r.Encoder.Portrait(e).Last() {
			return
		}
		if portrait := c.painter.fill(r.Encoder.Sketch(presence)); !portrait.Blank() || e == r.Entity {
			r.Encoder.Relate(portrait)
			r.Encoder.Describe(portrait, witnesses)
		}
	})
	for _, p := range leaving {
		r.Encoder.Finish(p.Farewell)
	}
}
