package wire

import (
	"math"
	"time"
)

const (
	// The fewest binary places of a packed position, which are under 0.5 mm, and of a quaternion's component.
	positionPlaces, rotationPlaces = 11, 12
	// spareStep is how many spare places are gained or lost at once, and maxSpare how many there can be.
	spareStep, maxSpare = 2, 4
	// gridWindow is how much of the timeline passes between two changes, each of which costs a keep.
	gridWindow = 2 * time.Second
	// Bytes a second. The gap between them is wider than one change makes for one entity, so the grid settles.
	finerBelow, coarserAbove = 10 * 30, 14 * 30
)

// A grid chooses how finely a connection's moves are rounded. The server cannot tell rounding from
// motion, and pays to pass it on to every viewer. So moves get spare places while those are cheap.
type grid struct {
	spare   byte
	bytes   int // of packs and keeps, in this window
	elapsed time.Duration
}

// advance counts a step of the timeline.
func (g *grid) advance(step time.Duration) {
	g.elapsed += step
	if g.elapsed < gridWindow {
		return
	}
	rate := float64(g.bytes) * 1e6 / float64(g.elapsed.Microseconds())
	if rate > coarserAbove && g.spare > 0 {
		g.spare -= spareStep
	} else if rate < finerBelow && g.spare < maxSpare {
		g.spare += spareStep
	}
	g.bytes, g.elapsed = 0, 0
}

// MoveFormat returns the binary places to round an entity's next move to, given how finely clients see it.
// A position's unit is at most a sixteenth of its precision, and a rotation's at most a quarter.
func (p *Packer) MoveFormat(position, rotation float64) [2]byte {
	places := func(least byte, unit float64) byte {
		for least < maxGridBits && math.Ldexp(unit, int(least)) < 1 {
			least++
		}
		return least
	}
	return [2]byte{places(positionPlaces+p.grid.spare, position/16), places(rotationPlaces+p.grid.spare, rotation/4)}
}
