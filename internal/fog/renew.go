package fog

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/sight"
)

// renewal is how often regions are made afresh. In between, an answer for two regions that have not changed costs
// nothing. The price is that each must hold what its entity may need until then.
const renewal = 100 * time.Millisecond

// A kept is a region, with the round of renewal that it was made in.
type kept struct {
	sight.Region
	round uint64 // from 1
}

// round returns the round of renewal, and how many more syncs it has.
func (f *Fog) round() (round, left uint64) {
	sync, syncs := f.room.Tick/uint64(f.room.Seat.FramesPerSync), max(uint64((renewal+time.Millisecond)/f.interval), 1)
	return 1 + sync/syncs, syncs - 1 - sync%syncs
}

// ground is the highest that a body could climb onto from a place.
type ground struct {
	round  uint64
	feet   r3.Vec // upright, in the room's units
	climb  sight.Climb
	height float64
}

// footing is [sight.Scene.Footing] for a gait. It asks about a little more than it must, so that one answer lasts a round.
func (f *Fog) footing(g *gait, c sight.Climb) float64 {
	metre, known := f.room.Frame.Metre(), &g.ground
	feet := r3.Scale(metre, g.feet)
	moved := r3.Sub(feet, known.feet)
	if round, _ := f.round(); round != known.round || c.Hop != known.climb.Hop ||
		!(geom.Horizontal(moved)+c.Across <= known.climb.Across && moved.Y+c.Start <= known.climb.Start && moved.Y+c.Most <= known.climb.Most) {
		more := sight.Climb{Across: c.Across + metre, Start: c.Start + metre/20, Hop: c.Hop, Most: c.Most + 2*metre}
		*known, moved = ground{round, feet, more, f.scene.Footing(f.room.Frame.Out(g.feet), more)}, r3.Vec{}
	}
	return min(known.height-moved.Y, c.Most)
}

// renew makes a region hold a body, which is an entity's with its reach for a look-ahead. With no look-ahead it is made exactly.
func (f *Fog) renew(region *kept, body sight.Body, g *gait, lead time.Duration) {
	round, left := f.round()
	if lead > 0 && region.round == round && f.scene.Holds(&region.Region, body) {
		return
	}
	if lead > 0 && left > 0 {
		// A little more allows for an uneven pace, and for a delay that wavers.
		spare, rest := f.interval/4, time.Duration(left)*f.interval
		now, then := f.reach(g, lead), f.reach(g, lead+rest+spare)
		more := then.Reach - now.Reach
		if !f.room.Flat.Side { // it grows only the way that it is going, and is made afresh if it turns
			way := r3.Vec{X: g.velocity.X, Z: g.velocity.Z}
			far := min(r3.Norm(way)*rest.Seconds(), more/f.room.Frame.Metre())
			if far > 0 {
				body.Drift = f.room.Frame.Out(r3.Scale(far, r3.Unit(way)))
			}
			more *= spare.Seconds() / (rest + spare).Seconds()
		}
		body.Reach, body.Up, body.Down = body.Reach+more, body.Up+then.Up-now.Up, body.Down+then.Down-now.Down
	}
	f.scene.Reach(&region.Region, body)
	region.round = round
}
