package movement

import (
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/seat"
	"github.com/umpire/umpire/internal/upright"
	"github.com/umpire/umpire/internal/wire"
)

// Rewind answers the moves that did not fit on a player's timeline. It runs as they arrive.
//
// Their owner is put back to the end of what was accepted, without waiting for playback to get there.
// So they lose the dropped moves and a round trip, and the path that the server plays is one that they took.
func (r *Referee) Rewind(p *core.Player) {
	ends := map[*mover]*pathEnd{}
	for e := range p.Seat.Timeline.Waiting() {
		m := r.moverOf.Get(e.Entity)
		if e.Kind != wire.OpMove || m == nil || m.owner != p || !r.observe(m) || m.frozen || m.ledger.resetDue || e.Epoch != m.ledger.Epoch {
			continue
		}
		if ends[m] == nil {
			ends[m] = newPathEnd(m)
		}
		switch {
		case malformed(e) != "":
		case e.Overflow == seat.Accepted:
			ends[m].follow(&m.ledger, r.room.Frame, e)
		default:
			r.sendRewind(m, ends[m], e)
			delete(ends, m)
		}
	}
}

// A pathEnd follows an owner's claims ahead of playback. It checks nothing, and only goes back to that owner.
type pathEnd struct {
	claim    r3.Vec
	rotation quat.Number
	base     uint64 // as in a ledger
	progress uint64

	at       r3.Vec // the claim, with every correction that was sent
	velocity r3.Vec // over the last step
	ends     time.Duration
	acked    uint64
}

func newPathEnd(m *mover) *pathEnd {
	l := &m.ledger
	end := &pathEnd{claim: l.ClientPosition, rotation: m.pose.rotation, base: l.base, progress: l.progress, acked: m.seen}
	if n := len(l.rewinds); n > 0 {
		last := l.rewinds[n-1]
		end.claim, end.base, end.progress = last.at, last.base, max(last.base, l.progress)
	}
	end.at = r3.Add(end.claim, l.remaining(end.progress))
	return end
}

func (p *pathEnd) follow(l *ledger, f upright.Frame, e *seat.Entry) {
	if e.Has&wire.HasPosition != 0 {
		p.claim = f.In(e.Position)
	}
	if e.Has&wire.HasRotation != 0 {
		p.rotation = f.Turn(geom.Unit(e.Rotation))
	}
	if e.Has&wire.HasProgress != 0 {
		p.progress = max(p.progress, p.base+min(e.Number, l.count()-p.base))
	}
	at := r3.Add(p.claim, l.remaining(p.progress))
	p.velocity = r3.Scale(1/max(e.Delta.Seconds(), 1e-3), r3.Sub(at, p.at))
	p.at, p.ends, p.acked = at, e.At+e.Delta, e.Acked
}

// sendRewind resets an owner to the end of their accepted path, at the speed that they had there.
func (r *Referee) sendRewind(m *mover, end *pathEnd, dropped *seat.Entry) {
	velocity := end.velocity
	if dropped.At > end.ends { // they had stopped
		velocity = r3.Vec{}
	}
	if rule := m.terms.peek(); rule.gravity > 0 {
		velocity.Y -= rule.gravity * m.room.Seat.Delta.Seconds() / 2
		if _, ok := m.terms.limit.shape.ground(m.present(end.at, 0), end.at, risingReach); ok {
			velocity.Y = 0
		}
		velocity.Y += m.push.unknownAt(end.acked)
	}
	m.ledger.rewind(end.at)
	m.sendReset(end.at, end.rotation, velocity)
}

// overflowed names what made a timeline drop an entry.
func overflowed(e *seat.Entry) (over excess, excused bool) {
	if e.Overflow == seat.Outage {
		return excess{rule: "outage", detail: "the link stalled for longer than the grace period"}, true
	}
	return excess{rule: "clock", detail: "the client claims time that has not passed"}, false
}
