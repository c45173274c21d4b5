package systems

import (
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/geom"
)

const (
	// maxSpare is how much unused distance, in metres, a move passes to the next.
	// It covers rounding, and unlike slack on each move it does not add up.
	maxSpare = 0.05
	// maxHeadSpare takes its place for a body's head, which may trail the claims, so that spare never shows as a longer step.
	maxHeadSpare = 0.002
	// Rounding of claimed times and positions, as factors on the two limits.
	clientRounding = 1.0001
	serverRounding = 1.001
)

// A reach is a distance or a speed in each direction.
type reach struct{ horizontal, up, down float64 }

func (r reach) times(k float64) reach { return reach{r.horizontal * k, r.up * k, r.down * k} }

func (r reach) or(other reach) reach {
	return reach{max(r.horizontal, other.horizontal), max(r.up, other.up), max(r.down, other.down)}
}

// An excess is a limit that a displacement passed.
type excess struct {
	rule             string // empty if none
	claimed, allowed float64
}

// clamp shortens a displacement to a reach.
func (r reach) clamp(d r3.Vec) (r3.Vec, excess) {
	var over excess
	if d.Y > r.up {
		over, d.Y = excess{"vertical-speed", d.Y, r.up}, r.up
	} else if -d.Y > r.down {
		over, d.Y = excess{"vertical-speed", -d.Y, r.down}, -r.down
	}
	if length := geom.Horizontal(d); length > r.horizontal {
		over = excess{"speed", length, r.horizontal}
		d.X, d.Z = d.X*r.horizontal/length, d.Z*r.horizontal/length
	}
	return d, over
}

// A spare is the unused distance, in metres, that a move passes to the next.
type spare reach

func spareOf(d float64) spare { return spare{d, d, d} }

// spend returns how far from one point toward another a move gets, in the client time that it covers.
func (s *spare) spend(most float64, speed reach, delta time.Duration, from, to r3.Vec) (r3.Vec, excess) {
	allowed := speed.times(delta.Seconds() * clientRounding)
	allowed = reach{allowed.horizontal + s.horizontal, allowed.up + s.up, allowed.down + s.down}
	d, over := allowed.clamp(r3.Sub(to, from))
	*s = spare{
		min(max(allowed.horizontal-geom.Horizontal(d), 0), most),
		min(allowed.up-max(d.Y, 0), most),
		min(allowed.down-max(-d.Y, 0), most),
	}
	if over.rule == "" {
		return to, over
	}
	return r3.Add(from, d), over
}

// speed is a mover's account with both limits.
type speed struct {
	claimSpare, headSpare spare   // they differ while a body is astray
	momentum              float64 // the horizontal limit that the last move left, in metres a second
	syncStart             r3.Vec  // where the owner's movement in this sync period began
	last, peak            reach   // the server's limit for the last step, and the highest in this sync period
}

// coast returns a body's horizontal limit for a move. When the limit falls, it
// does so as fast as the body can slow down while it turns.
func (m *mover) coast(limit float64, delta time.Duration) float64 {
	if m.momentum <= limit {
		m.momentum = limit
		return limit
	}
	braking, allowed := m.limit.body.Acceleration*delta.Seconds(), m.momentum
	m.momentum = math.Hypot(limit, max(math.Sqrt(allowed*allowed-limit*limit)-braking, 0))
	return min(allowed, m.momentum+braking/2)
}

// syncReach returns how far an owner may move in this sync period.
func (o *ownership) syncReach(m *mover) reach {
	return m.peak.times(float64(o.FramesPerSync) * o.Seat.Delta.Seconds() * serverRounding)
}

// limitServerSpeed clamps each owner's movement since the last sync frame.
// Paced playback of moves that passed the client's limit does not reach it.
func (o *ownership) limitServerSpeed() {
	for _, m := range o.moving {
		t := o.observe(m)
		if t == nil {
			continue
		}
		travelled := r3.Sub(m.ServerPosition, m.syncStart)
		if m.limit != nil && m.peak != (reach{}) {
			if allowed, over := o.syncReach(m).clamp(travelled); over.rule != "" {
				o.holdBack(m, t, r3.Add(m.syncStart, allowed))
				if over.claimed-over.allowed >= minCorrection {
					o.Game.Refused(core.Refusal{Player: m.owner, Entity: m.entity, Rule: "server-speed", Claimed: over.claimed, Allowed: over.allowed})
				}
			}
		}
		m.syncStart, m.peak = m.ServerPosition, m.last
	}
}

// holdBack ends a sync period's movement at a point short of the transform.
func (o *ownership) holdBack(m *mover, t *components.Transform, at r3.Vec) {
	if m.hasBody() {
		// The short cut was never swept, and nor was the rest of the step from there.
		level, ahead := o.viewOf(m, geom.Length(r3.Sub(m.Head, m.syncStart))).level, r3.Sub(m.Head, t.Position)
		at = sweep(level, m.limit.body, m.syncStart, at)
		head := sweep(level, m.limit.body, at, r3.Add(at, ahead))
		if head != r3.Add(at, ahead) {
			head, m.stride = at, r3.Vec{}
		}
		if by := r3.Sub(head, m.Head); geom.Length(r3.Sub(m.astray, by)) <= slack {
			m.Head, m.astray = head, r3.Sub(m.astray, by)
		} else {
			m.shift(by)
		}
	} else {
		m.shift(r3.Sub(at, t.Position))
	}
	t.Position, m.ServerPosition = at, at
}
