// Package extrapolate guesses where entities go when syncs are late, and blends them back.
//
// A [Path] is one entity's guess from one sync, and a [Blend] says how much of which guesses a client
// draws. Neither depends on what was drawn before, so the server repeats a client's pose from its own
// history and the few numbers of a [Claim]. The SDK's extrapolate module is held to this package by vectors.
package extrapolate

import (
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/upright"
)

const (
	// Slot names the slot that holds an entity's Settings. Only a room type that extrapolates has it.
	Slot = "$extrapolate"
	// MaxLimit is the longest that a guess may go on moving.
	MaxLimit = 500 * time.Millisecond

	segments = 8 // straight pieces in a path
	slides   = 3 // surfaces that one of them may meet
	// Accelerations, in m/s². Rounded positions show up to noise by themselves, and a sharper fall than maxGravity was a knock.
	noise, maxGravity = 4, 40
)

// Settings are what a client is told of an entity that it is to extrapolate.
type Settings struct {
	Limit uint16 // milliseconds until a guess has come to rest
	// Stops says that the level stops it, as an upright capsule whose centre is Lift above its position.
	Stops                bool
	Radius, Height, Lift float32
}

// Reach returns how many syncs back the two older samples of a guess are. They are about a 30th
// and a 10th of a second old, since rounding would swamp the differences between closer ones.
func Reach(tickRate, framesPerSync int) (near, far int) {
	syncsIn := func(parts int) int { return (2*tickRate + parts*framesPerSync) / (2 * parts * framesPerSync) }
	near = max(syncsIn(30), 1)
	return near, max(syncsIn(10), near+1)
}

// A Path is where an entity is guessed to go from a sync. It is worked out as far as it is asked for, and
// then kept, so a level that changes does not make it jump.
type Path struct {
	settings Settings
	frame    upright.Frame // that velocity and gravity are in
	velocity r3.Vec
	slowing  float64 // the share of its horizontal velocity that it loses in a second
	gravity  float64
	knots    [segments + 1]r3.Vec
	known    int // segments
}

// NewPath returns the guess from an entity's position at a sync, and at the two of [Reach] before it. A sample from
// before a teleport must be replaced by the first one after.
func NewPath(s Settings, at, near, far r3.Vec, tickRate, framesPerSync int, frame upright.Frame) Path {
	nearSyncs, farSyncs := Reach(tickRate, framesPerSync)
	interval := float64(framesPerSync) / float64(tickRate)
	nearAge, farAge := float64(nearSyncs)*interval, float64(farSyncs)*interval
	late, early := r3.Scale(1/nearAge, r3.Sub(at, near)), r3.Scale(1/(farAge-nearAge), r3.Sub(near, far))
	late, early = frame.In(late), frame.In(early)

	// Only braking and falling are carried on. Speeding up or turning may end at any moment, and would overshoot.
	speed := geom.Horizontal(late)
	braking := firm((geom.Horizontal(early) - speed) / (farAge / 2))
	p := Path{settings: s, frame: frame, gravity: min(firm((early.Y-late.Y)/(farAge/2)), maxGravity)}
	p.knots[0], p.velocity.Y = at, late.Y-p.gravity*nearAge/2
	if left := speed - braking*nearAge/2; left > 0 {
		p.velocity.X, p.velocity.Z, p.slowing = late.X*left/speed, late.Z*left/speed, braking/left
	}
	return p
}

// firm returns an acceleration less what may be noise. It has no step, so that two sides that round differently agree.
func firm(acceleration float64) float64 { return max(min(acceleration, 2*(acceleration-noise)), 0) }

// At returns the guessed position some time after the sync.
func (p *Path) At(lead time.Duration, level *collision.Level) r3.Vec {
	if p.settings.Limit == 0 || lead <= 0 {
		return p.knots[0]
	}
	along := min(lead.Seconds()*1000/float64(p.settings.Limit), 1) * segments
	end := int(math.Ceil(along))
	for ; p.known < end; p.known++ {
		p.knots[p.known+1] = p.slide(level, p.knots[p.known], r3.Sub(p.travel(p.known+1), p.travel(p.known)))
	}
	return geom.Lerp(p.knots[end-1], p.knots[end], along-float64(end-1))
}

// travel returns how far a knot is from the first, with nothing in the way. The guess keeps its pace for half of the limit, and then eases to rest.
func (p *Path) travel(knot int) r3.Vec {
	share := float64(knot) / segments
	easing := max(share-0.5, 0)
	t := (share - easing*easing) * float64(p.settings.Limit) / 1000
	running := min(t, 1/p.slowing)
	run := running - p.slowing*running*running/2
	return p.frame.Out(r3.Vec{X: p.velocity.X * run, Y: p.velocity.Y*t - p.gravity*t*t/2, Z: p.velocity.Z * run})
}

// slide returns where a motion ends, after it has glanced off the level.
func (p *Path) slide(level *collision.Level, from, motion r3.Vec) r3.Vec {
	s := p.settings
	if !s.Stops || motion == (r3.Vec{}) {
		return r3.Add(from, motion)
	}
	radius := float64(s.Radius)
	shape := collision.Shape{Half: r3.Vec{Y: max(float64(s.Height)/2-radius, 0)}, Radius: radius}
	for range slides {
		centre := r3.Add(from, r3.Vec{Y: float64(s.Lift)})
		hit, struck := level.Sweep(collision.Collider{Shape: shape, Position: centre}, r3.Add(centre, motion))
		if !struck {
			return r3.Add(from, motion)
		}
		from, motion = r3.Add(from, r3.Scale(hit.Fraction, motion)), r3.Scale(1-hit.Fraction, motion)
		motion = r3.Sub(motion, r3.Scale(r3.Dot(motion, hit.Normal), hit.Normal))
	}
	return from
}
