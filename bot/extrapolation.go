package bot

import (
	"slices"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/extrapolate"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/upright"
	"github.com/umpire/umpire/internal/wire"
)

var extrapolationType = wire.MustTypeFor[extrapolate.Settings]("extrapolate")

// A guess is an entity's path from one sync. It outlasts the samples that it was made from.
type guess struct {
	tick     uint64
	life     uint32
	rotation quat.Number
	path     extrapolate.Path
}

// extrapolate follows the drawing clock, and makes each entity's guess when that passes the newest sync.
func (c *Client) extrapolate() {
	if c.extrapolated < 0 || !c.blend.Advance(c.clock.drawing, c.Tick(), c.timeOf(c.Tick())) {
		return
	}
	for _, held := range c.decoder.Copies {
		e := c.wrap(held)
		e.guesses = slices.DeleteFunc(e.guesses, func(g guess) bool {
			return g.tick == c.Tick() || !slices.ContainsFunc(c.blend.Terms, func(t extrapolate.Term) bool { return t.Tick == g.tick })
		})
		var settings extrapolate.Settings
		if encoded := held.Slots[c.extrapolated]; e.count == 0 || e.parent() != nil || encoded == nil || extrapolationType.Decode(encoded, &settings, nil) != nil {
			continue
		}
		rate, frames := c.welcome.TickRate, c.welcome.FramesPerSync
		near, far := extrapolate.Reach(rate, frames)
		newest := e.back(0)
		path := extrapolate.NewPath(settings, newest.position, e.positionBefore(near), e.positionBefore(far), rate, frames, upright.Of(c.welcome.Flat))
		e.guesses = append(e.guesses, guess{c.Tick(), newest.life, newest.rotation, path})
	}
}

// back returns the sample some syncs before the newest.
func (s *samples) back(syncs int) *sample { return &s.ring[(s.count-1-syncs)%len(s.ring)] }

// positionBefore returns the position some syncs before the newest, or the first since a teleport or since syncs were skipped.
func (e *Entity) positionBefore(syncs int) r3.Vec {
	syncs = min(syncs, e.count-1)
	for syncs > 0 && (e.back(syncs).life != e.life || e.client.timeOf(e.back(syncs).tick) < e.client.clock.first) {
		syncs--
	}
	return e.back(syncs).position
}

// blended mixes the guesses into an interpolated transform of a life. A callback sees where its news really happened.
func (e *Entity) blended(t components.Transform, life uint32) components.Transform {
	c := e.client
	if e.pinned != 0 || c.clock.drawing != c.blend.Time {
		return t
	}
	for _, term := range slices.Backward(c.blend.Terms) {
		for i := range e.guesses {
			if g := &e.guesses[i]; g.tick == term.Tick && g.life == life {
				t.Position = geom.Lerp(t.Position, g.path.At(c.blend.Time-term.Base, &c.level), term.Weight)
				t.Rotation = geom.Nlerp(t.Rotation, g.rotation, term.Weight)
			}
		}
	}
	return t
}

// claimGuesses tells the server what the next call is aimed at, unless that is the samples alone.
func (c *Client) claimGuesses() {
	if len(c.blend.Terms) > 0 && c.clock.drawing == c.blend.Time {
		c.uplink.update.Long(new(c.blend.Op()))
	}
}
