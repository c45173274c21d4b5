package movement

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/geom"
)

// A push is the knockback that a mover is under. The server carries the entity by
// the drift. Under gravity the vertical part goes to the owner instead, as an impulse.
type push struct {
	drift    r3.Vec    // what is left of it, in metres a second
	unsent   float64   // vertical speed to send at the next sync
	impulses []impulse // sent, and not yet known to the owner
}

type impulse struct {
	tick uint64
	rise float64
}

func (p *push) active() bool { return len(p.impulses) > 0 || p.unsent != 0 || p.drift != (r3.Vec{}) }

// left returns what has yet to act of a push, as if it were new, for a body that must still rise at a speed.
func (p *push) left(rising float64) push {
	return push{drift: p.drift, unsent: p.unsent + p.unknownAt(0) + max(rising, 0)}
}

// add takes a new push.
func (p *push) add(velocity r3.Vec, gravity bool) {
	if gravity {
		p.unsent, velocity.Y = p.unsent+velocity.Y, 0
	}
	p.drift = r3.Add(p.drift, velocity)
}

// slide slows the drift, and returns how far it goes in some seconds.
func (p *push) slide(acceleration, dt float64) r3.Vec {
	p.drift = r3.Scale(max(1-acceleration*dt/geom.Length(p.drift), 0), p.drift)
	return r3.Scale(dt, p.drift)
}

// takeUnsent returns the vertical speed that has not been sent, which the caller takes over.
func (p *push) takeUnsent() (rise float64) {
	rise, p.unsent = p.unsent, 0
	return rise
}

// send returns the vertical speed for a tick's sync to carry.
func (p *push) send(tick uint64) float64 {
	rise := p.takeUnsent()
	if rise != 0 {
		p.impulses = append(p.impulses, impulse{tick, rise})
	}
	return rise
}

// learn returns the vertical speed that an owner gains by having the syncs up to a tick.
func (p *push) learn(seen uint64) (rise float64) {
	for len(p.impulses) > 0 && p.impulses[0].tick <= seen {
		rise, p.impulses = rise+p.impulses[0].rise, p.impulses[1:]
	}
	return rise
}

// unknownAt returns the vertical speed that was sent after a tick.
func (p *push) unknownAt(seen uint64) (rise float64) {
	for _, sent := range p.impulses {
		if sent.tick > seen {
			rise += sent.rise
		}
	}
	return rise
}

// pushedPart returns how much of a push a velocity still has, along the ground and upright.
func pushedPart(pushed, velocity r3.Vec) r3.Vec {
	part := func(of r3.Vec) r3.Vec {
		if of == (r3.Vec{}) {
			return of
		}
		return r3.Scale(min(max(r3.Dot(velocity, of)/r3.Dot(of, of), 0), 1), of)
	}
	return r3.Add(part(r3.Vec{X: pushed.X, Z: pushed.Z}), part(r3.Vec{Y: pushed.Y}))
}
