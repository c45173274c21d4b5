package systems

import (
	"cmp"
	"fmt"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/seat"
)

const (
	// maxSpare is how much unused distance, in metres, a move passes to the next.
	// It covers rounding, and unlike slack on each move it does not add up.
	maxSpare = 0.05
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

// A limit is a SpeedLimit with its defaults filled in.
type limit struct {
	reach          // metres a second of the client's time
	margin float64 // the server's limit over the client's
}

// speed is a mover's account with both limits.
type speed struct {
	spare      reach  // metres
	syncStart  r3.Vec // where the owner's movement in this sync period began
	last, peak reach  // the server's limit for the last step, and the highest in this sync period
}

func (o *ownership) limitOf(m *mover) (limit, bool) {
	c := o.limits.Get(m.entity)
	if c == nil {
		return limit{}, false
	}
	l := limit{reach{cmp.Or(c.Max, 8), cmp.Or(c.Up, 12), cmp.Or(c.Down, 55)}, seat.DefaultPace}
	if c.ServerMax != 0 {
		l.margin = c.ServerMax / l.horizontal
	}
	if !(l.horizontal > 0 && l.up > 0 && l.down > 0 && l.margin >= 1) {
		panic(fmt.Sprintf("umpire: the speed limit %+v of %v: speeds must be positive, and ServerMax at least Max", *c, m.entity))
	}
	return l, true
}

// limitClientSpeed returns how far toward a point a move gets in the client time that it covers.
func (o *ownership) limitClientSpeed(m *mover, to r3.Vec, delta time.Duration) r3.Vec {
	l, ok := o.limitOf(m)
	if !ok {
		return to
	}
	m.last = l.times(l.margin)
	m.peak = m.peak.or(m.last)

	allowed := l.times(delta.Seconds() * clientRounding)
	allowed = reach{allowed.horizontal + m.spare.horizontal, allowed.up + m.spare.up, allowed.down + m.spare.down}
	d, over := allowed.clamp(r3.Sub(to, m.Head))
	m.spare = reach{
		min(max(allowed.horizontal-geom.Horizontal(d), 0), maxSpare),
		min(allowed.up-max(d.Y, 0), maxSpare),
		min(allowed.down-max(-d.Y, 0), maxSpare),
	}
	if over.rule == "" {
		return to
	}
	o.refuseExcess(m, over)
	return r3.Add(m.Head, d)
}

// limitServerSpeed clamps each owner's movement since the last sync frame.
// Paced playback of moves that passed the client's limit does not reach it.
func (o *ownership) limitServerSpeed() {
	period := float64(o.FramesPerSync) * o.Seat.Delta.Seconds()
	for _, m := range o.moving {
		t := o.observe(m)
		if t == nil {
			continue
		}
		travelled := r3.Sub(m.ServerPosition, m.syncStart)
		if o.limits.Has(m.entity) && m.peak != (reach{}) {
			if allowed, over := m.peak.times(period * serverRounding).clamp(travelled); over.rule != "" {
				m.shift(r3.Sub(allowed, travelled))
				t.Position = r3.Add(m.syncStart, allowed)
				m.ServerPosition = t.Position
				if over.claimed-over.allowed >= minCorrection {
					over.rule = "server-speed"
					o.refuseExcess(m, over)
				}
			}
		}
		m.syncStart, m.peak = m.ServerPosition, m.last
	}
}

func (o *ownership) refuseExcess(m *mover, over excess) {
	o.Game.Refused(core.Refusal{Player: m.owner, Entity: m.entity, Rule: over.rule, Claimed: over.claimed, Allowed: over.allowed})
}
