package fog

import (
	"time"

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

// renew makes a region hold a body, which is an entity's with its reach for a look-ahead. With no look-ahead it is made exactly.
func (f *Fog) renew(region *kept, body sight.Body, g *gait, lead time.Duration) {
	frames := uint64(f.room.Seat.FramesPerSync)
	sync, syncs := f.room.Tick/frames, max(uint64((renewal+time.Millisecond)/f.interval), 1)
	round := 1 + sync/syncs
	if lead > 0 && region.round == round && f.scene.Holds(&region.Region, body) {
		return
	}
	if left := syncs - 1 - sync%syncs; lead > 0 && left > 0 {
		// A little more allows for an uneven pace, and for a delay that wavers.
		now, then := f.reach(g, lead), f.reach(g, lead+time.Duration(left)*f.interval+f.interval/4)
		body.Reach, body.Up, body.Down = body.Reach+then.Reach-now.Reach, body.Up+then.Up-now.Up, body.Down+then.Down-now.Down
	}
	f.scene.Reach(&region.Region, body)
	region.round = round
}
