package bot

import (
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/jitter"
	"github.com/umpire/umpire/internal/seat"
)

const (
	drawSlew = 0.05 // how much faster or slower than the client's clock drawing may run
	drawSnap = time.Second
)

// A drawClock maps the client's clock to the server time that it draws: one
// whose next sync has nearly always arrived.
type drawClock struct {
	jitter   jitter.Estimator
	started  bool
	rough    bool // it has only an early sync to go by, which left some time after its tick
	offset   time.Duration
	slewedAt time.Duration
	drawing  time.Duration
	first    time.Duration // of the syncs since any were skipped; nothing is drawn across those
}

// add takes a sync's transit time.
func (d *drawClock) add(transit time.Duration, rough bool) {
	if d.rough {
		d.jitter, d.started = jitter.Estimator{}, false
	}
	d.rough = rough
	d.jitter.Add(transit)
}

func (d *drawClock) advance(now, syncInterval time.Duration) {
	now = max(now, d.slewedAt) // a sync may be read later than it arrived
	goal := d.jitter.Target() + syncInterval
	reach := time.Duration(drawSlew * float64(now-d.slewedAt))
	if miss := goal - d.offset; !d.started || miss.Abs() > drawSnap {
		d.offset = goal
	} else {
		d.offset += min(max(miss, -reach), reach)
	}
	d.started, d.slewedAt, d.drawing = true, now, now-d.offset
}

// draw moves what is drawn to a time on the client's own clock.
func (c *Client) draw(now time.Duration) {
	c.clock.advance(now, c.syncInterval())
	c.extrapolate()
}

func (c *Client) syncInterval() time.Duration { return c.timeOf(uint64(c.welcome.FramesPerSync)) }

// syncsKept returns how many samples each entity keeps.
func (c *Client) syncsKept() int { return int(seat.MaxInterpolation/c.syncInterval()) + 3 }

// drawnTime returns the server time that entities are drawn at. It is never before their oldest samples, which bounds how long news waits.
func (c *Client) drawnTime() time.Duration {
	kept := uint64((c.syncsKept() - 1) * c.welcome.FramesPerSync)
	return max(c.clock.drawing, c.clock.first, c.timeOf(c.Tick())-c.timeOf(kept))
}

// samples is a ring of an entity's recent syncs.
type samples struct {
	ring       []sample
	count      int
	life       uint32 // of the newest sample
	guesses    []guess
	teleported bool          // in the sync being applied
	pinned     time.Duration // while news that is not yet drawn is told, its server time
}

type sample struct {
	tick     uint64
	position r3.Vec
	rotation quat.Number
	scale    r3.Vec
	life     uint32 // rises where a sample is not reached from the one before
}

func (e *Entity) record(tick uint64) {
	if e.client.parentSlot >= 0 {
		e.followParent()
	}
	if !e.held.HasTrack {
		e.count = 0
		return
	}
	if e.client.decoder.Early > 0 {
		if !e.held.Restarted {
			return
		}
		e.count = 0 // it is drawn there at once
	}
	if e.ring == nil {
		e.ring = make([]sample, e.client.syncsKept())
	}
	if e.teleported || e.count == 0 {
		e.life++
	}
	t := e.local()
	e.ring[e.count%len(e.ring)] = sample{tick, t.Position, t.Rotation, t.Scale, e.life}
	e.count++
	e.teleported = false
}

// interpolated returns the transform at the time being drawn, and the life that it is in.
func (e *Entity) interpolated() (components.Transform, uint32) {
	if e.count == 0 {
		return e.local(), e.life
	}
	t, at := e.back(0).transform(), max(e.client.clock.drawing, e.client.clock.first, e.pinned)
	life := e.life
	for i := e.count - 1; i > max(e.count-len(e.ring), 0); i-- {
		from, to := &e.ring[(i-1)%len(e.ring)], &e.ring[i%len(e.ring)]
		start, end := e.client.timeOf(from.tick), e.client.timeOf(to.tick)
		if at >= end {
			break
		}
		t, life = from.transform(), from.life
		if at > start && to.life == life {
			t = between(t, to.transform(), float64(at-start)/float64(end-start))
		}
	}
	return e.blended(t, life), life
}

func (s *sample) transform() components.Transform {
	return components.Transform{Position: s.position, Rotation: s.rotation, Scale: s.scale}
}

func between(from, to components.Transform, blend float64) components.Transform {
	a, b := from.Scale, to.Scale
	return components.Transform{
		Position: geom.Lerp(from.Position, to.Position, blend), Rotation: geom.Nlerp(from.Rotation, to.Rotation, blend),
		Scale: r3.Vec{X: scaleBetween(a.X, b.X, blend), Y: scaleBetween(a.Y, b.Y, blend), Z: scaleBetween(a.Z, b.Z, blend)},
	}
}

// scaleBetween blends one axis of a scale. A mirror image is not reached by shrinking to nothing, so a change of sign snaps.
func scaleBetween(from, to, blend float64) float64 {
	if from*to < 0 {
		return from
	}
	return from + (to-from)*blend
}
