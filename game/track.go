package game

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/track"
	"github.com/umpire/umpire/internal/wire"
)

// tracked is a room as the state layer of its recording reaches it.
type tracked struct{ *Room }

// startTrack has the room's state recorded, if the room is.
func (r *Room) startTrack() {
	if r.host.Recorder == nil {
		return
	}
	outline := track.NewOutline(r.core.Entity, r.contract.Schema, r.contract.constants, r.kind.Flat)
	for _, entry := range r.kind.Schema {
		switch entry := entry.(type) {
		case *Trigger:
			outline.Events[r.contract.indexOf(entry.Impact.declared())].Tailored = true
		case *Sound:
			outline.Events[r.contract.indexOf(entry.Heard.declared())].Tailored = true
		}
	}
	r.track = track.NewWriter(tracked{r}, outline)
	r.track.Mask = r.host.Recorder.Mask
	r.core.Encoder.OnEnd(r.track.Sync)
	r.courier.OnEvent = r.track.Event
	r.host.Recorder.Attach(r.track)
}

func (t tracked) Sync() (uint64, uint16) { return t.core.Early.After, t.core.Early.Count }

func (t tracked) Seated(player ecs.Entity) (track.Mark, bool) {
	if p := t.seated[player]; p != nil && !p.left {
		return p.mark(track.Seated), true
	}
	return track.Mark{}, false
}

func (t tracked) Level() []byte {
	if t.level == nil {
		return nil
	}
	return assetOf(t.level).Data
}

func (p *Player) mark(kind string) track.Mark {
	return track.Mark{Kind: kind, Player: p.Entity().Bits(), User: p.User, Name: p.name(), Bot: p.Bot, Spectator: p.Spectator}
}

func (r *Room) markLeaving(p *Player) {
	if r.track == nil {
		return
	}
	m := p.mark(track.Left)
	if why := p.core.Seat.Ending(); why != nil {
		m.Rule, m.Detail = wire.CloseName(why.Code), why.Reason
	}
	r.track.Mark(m)
}

func (r *Room) markBan(p *Player, reason string, duration time.Duration) {
	if r.track != nil {
		m := p.mark(track.Ban)
		m.Detail, m.Allowed = reason, duration.Seconds()
		r.track.Mark(m)
	}
}

func (r *Room) markRefusal(refusal Refusal) {
	if r.track == nil {
		return
	}
	m := refusal.Player.mark(track.Refusal)
	m.Entity, m.Rule, m.Detail = refusal.Entity.Bits(), refusal.Rule, refusal.Detail
	m.Claimed, m.Allowed, m.Excused = refusal.Claimed, refusal.Allowed, refusal.Excused
	m.Drawn = uint64(max(refusal.Player.core.Seat.Drawing(), 0) / r.core.Seat.Delta)
	if move := refusal.move; move != (core.RefusedMove{}) {
		place := func(p r3.Vec) *[3]float64 { return &[3]float64{p.X, p.Y, p.Z} }
		m.From, m.ClaimedAt, m.AllowedAt = place(move.From), place(move.Claimed), place(move.Allowed)
	}
	r.track.Mark(m)
}
