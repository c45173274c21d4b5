package character

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// headSlack, in metres, lets a body stand up where it would just touch. It is less than the depth at which
// a body counts as inside a collider, so standing up never throws it out of one.
const headSlack = 5e-7

// Posed decides whether a character crouches, given whether it did and whether it wants to. It crouches at once, and
// stands up once there is room. The config is that of the body in this pose, which keeps it. [Config.Step] starts with this.
func (c Config) Posed(level *collision.Level, feet r3.Vec, was, wants bool) (_ Config, crouched bool) {
	if !(c.CrouchHeight > 0) {
		return c, false
	}
	c = c.WithDefaults()
	crouched = wants
	if was && !wants {
		ball := collision.Collider{Shape: collision.Shape{Radius: c.Radius - headSlack}, Position: r3.Add(feet, r3.Vec{Y: c.Radius})}
		_, crouched = level.Sweep(ball, r3.Add(feet, r3.Vec{Y: c.Height - c.Radius}))
	}
	if crouched {
		c.Height, c.Speed = max(min(c.CrouchHeight, c.Height), c.Radius+c.Radius), float64(c.Speed*c.CrouchPace)
	}
	c.CrouchHeight = 0
	return c, crouched
}
