package fog

import (
	"slices"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
)

// A departure is the sync that took a target out of a player's view.
type departure struct {
	player   ecs.Entity
	last, at time.Duration // of the last pose that they were sent, and of that sync
}

// noteDepartures remembers whose view the coming sync takes a target out of, since their calls on it may be on their way.
func (f *Fog) noteDepartures(e ecs.Entity, t *target) {
	if !t.lost {
		return
	}
	r := f.room
	t.lost = false
	t.left = slices.DeleteFunc(t.left, func(d departure) bool { return r.Now()-d.at > r.History.Span })
	period, newest := uint64(r.Seat.FramesPerSync), r.Tick
	if !r.Early.Begun && newest > 0 {
		newest--
	}
	owner, _ := r.Owner(e)
	for _, p := range r.Players {
		if p != owner && !p.View.All && !t.seers.Include(p.Entity, uint16(r.Team(p.Entity))) && r.Encoder.Sees(p.Viewer, e) {
			t.left = append(t.left, departure{p.Entity, r.Seat.Time(newest - newest%period), r.Now()})
		}
	}
}

// departures returns an entity's. A child went with the nearest ancestor that is hidden, unless groups of its own had kept it out of view.
func (f *Fog) departures(e ecs.Entity) []departure {
	if f.scene == nil { // nothing has ever been hidden
		return nil
	}
	for !f.hidden.Has(e) {
		n := f.room.Child(e)
		if n == nil || f.groups.Has(e) {
			return nil
		}
		e = n.Parent.Entity
	}
	if t := f.targets.Get(e); t != nil {
		return t.left
	}
	return nil
}

// Saw implements core.Fog.
func (f *Fog) Saw(p *core.Player, e ecs.Entity, at time.Duration) bool {
	return slices.ContainsFunc(f.departures(e), func(d departure) bool { return d.player == p.Entity && at <= d.at })
}

// Shown implements core.Fog.
func (f *Fog) Shown(player, e ecs.Entity, at time.Duration) time.Duration {
	for _, d := range f.departures(e) {
		if d.player == player && d.last < at && at <= d.at {
			return d.last
		}
	}
	return at
}
