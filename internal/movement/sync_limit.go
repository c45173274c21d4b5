package movement

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/geom"
)

// serverRounding is a factor on the server's limit, for the rounding of times.
const serverRounding = 1.001

// A syncLimit holds an owner's movement between two syncs to the server's limit.
// Paced playback of moves that passed the client's limit does not reach it.
type syncLimit struct {
	start      r3.Vec        // where the owner's movement in this period began
	period     time.Duration // so far
	last, peak reach         // the speeds for the last step, and the highest in this period
	lent       [2]reach      // metres for steps, in this period and the last, since a move may play across a sync
}

func (s *syncLimit) lend(more reach) {
	s.lent[0].up, s.lent[0].down = s.lent[0].up+more.up, s.lent[0].down+more.down
}

// allow notes the speeds that a move was held to, with the server's margin.
func (s *syncLimit) allow(speeds reach) { s.last, s.peak = speeds, s.peak.or(speeds) }

// reachable returns the nearest point to another that a period of some length allows.
func (s *syncLimit) reachable(to r3.Vec, period time.Duration) (r3.Vec, excess) {
	if s.peak == (reach{}) {
		return to, excess{}
	}
	allowed := s.peak.times(period.Seconds() * serverRounding)
	allowed.up += s.lent[0].up + s.lent[1].up
	allowed.down += s.lent[0].down + s.lent[1].down
	way, over := allowed.clamp(r3.Sub(to, s.start))
	if over.rule == "" {
		return to, over
	}
	return r3.Add(s.start, way), over
}

// begin starts a period at a position.
func (s *syncLimit) begin(at r3.Vec) {
	s.start, s.period, s.peak, s.lent = at, 0, s.last, [2]reach{1: s.lent[0]}
}

// LimitServerSpeed is step 6: it clamps each owner's movement since the last sync frame.
func (r *Referee) LimitServerSpeed() {
	for _, m := range r.movers {
		if !r.observe(m) {
			continue
		}
		if at, over := m.sync.reachable(m.ledger.ServerPosition, m.sync.period); over.rule != "" && m.terms.limit != nil {
			from, claimed := m.sync.start, m.ledger.ServerPosition
			r.holdBack(m, at)
			if over.claimed-over.allowed >= minCorrection {
				over.rule = "server-speed"
				m.refuseWay(over, false, from, claimed, at)
			}
		}
		m.sync.begin(m.ledger.ServerPosition)
	}
}

// holdBack ends a period's movement at a point short of the transform.
func (r *Referee) holdBack(m *mover, at r3.Vec) {
	l := &m.ledger
	by := r3.Sub(at, l.ServerPosition)
	if m.terms.hasBody() {
		// The short cut was never swept, and nor was the rest of the step from there.
		shape, level := m.terms.limit.shape, r.view(m, geom.Length(r3.Sub(l.Head, m.sync.start))).level
		at = shape.sweep(level, m.sync.start, at)
		head := r3.Add(at, r3.Sub(l.Head, l.ServerPosition))
		if shape.sweep(level, at, head) != head {
			head, m.stride.by = at, r3.Vec{}
		}
		by = r3.Sub(head, l.Head)
	}
	if m.terms.hasBody() && geom.Length(r3.Sub(l.gap, by)) <= slack {
		l.displace(by)
	} else {
		l.shift(by)
	}
	m.put(at)
}
