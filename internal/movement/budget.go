package movement

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/geom"
)

const (
	// claimSpare is how much unused distance, in metres, a move passes to the next.
	// It covers rounding, and unlike slack on each move it does not add up.
	claimSpare = 0.05
	// headSpare takes its place for a body's head, which may trail the claims, so that spare never shows as a longer step.
	headSpare = 0.002
	// grid is how finely, in metres, an owner's positions are sent, at the worst.
	grid = 0.001
	// reserve is the spare, in metres, that a claim which is cut leaves. An owner who went on
	// at exactly the limit would earn no more, and the rounding of any move could be refused.
	reserve = 2 * grid
	// timeRounding is a factor on a limit, for claimed times that are whole microseconds.
	timeRounding = 1.0001
)

// A reach is a distance or a speed in each direction.
type reach struct{ horizontal, up, down float64 }

func (r reach) times(k float64) reach { return reach{r.horizontal * k, r.up * k, r.down * k} }

func (r reach) or(other reach) reach {
	return reach{max(r.horizontal, other.horizontal), max(r.up, other.up), max(r.down, other.down)}
}

// over returns how far these speeds go in a time, for points that are a tick apart and rounded to
// the grid. Rounding makes a straight path zigzag, which matters when a step is a few millimetres long.
func (r reach) over(elapsed, tick time.Duration) reach {
	step := max(r.horizontal*tick.Seconds(), 5*grid)
	r.horizontal *= 1 + grid*grid/(4*step*step)
	return r.times(elapsed.Seconds() * timeRounding)
}

// An excess is a limit that a move passed.
type excess struct {
	rule             string // empty if none
	claimed, allowed float64
	detail           string
}

// clamp shortens a displacement to a reach.
func (r reach) clamp(d r3.Vec) (r3.Vec, excess) {
	var over excess
	if d.Y > r.up {
		over, d.Y = excess{rule: "vertical-speed", claimed: d.Y, allowed: r.up}, r.up
	} else if -d.Y > r.down {
		over, d.Y = excess{rule: "vertical-speed", claimed: -d.Y, allowed: r.down}, -r.down
	}
	if length := geom.Horizontal(d); length > r.horizontal {
		over = excess{rule: "speed", claimed: length, allowed: r.horizontal}
		d.X, d.Z = d.X*r.horizontal/length, d.Z*r.horizontal/length
	}
	return d, over
}

// A budget holds a path to a speed. It belongs to the entity, and only time refills it.
type budget struct {
	spare reach   // unused distance, in metres
	most  float64 // of that
}

func fullBudget(most float64) budget { return budget{reach{most, most, most}, most} }

// spend returns how far from one point toward another a move gets, if its time has earned it a distance.
func (b *budget) spend(earned reach, from, to r3.Vec) (r3.Vec, excess) {
	allowed := reach{earned.horizontal + b.spare.horizontal, earned.up + b.spare.up, earned.down + b.spare.down}
	d, over := allowed.clamp(r3.Sub(to, from))
	if over.rule != "" && b.most > reserve {
		d, _ = reach{allowed.horizontal - reserve, allowed.up - reserve, allowed.down - reserve}.or(reach{}).clamp(d)
	}
	b.spare = reach{
		min(max(allowed.horizontal-geom.Horizontal(d), 0), b.most),
		min(allowed.up-max(d.Y, 0), b.most),
		min(allowed.down-max(-d.Y, 0), b.most),
	}
	if over.rule == "" {
		return to, over
	}
	return r3.Add(from, d), over
}
