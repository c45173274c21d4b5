package character

import (
	"cmp"

	"github.com/umpire/umpire/collision"
)

// lengths lists the fields that are in metres, or in metres over some time.
func (c *Config) lengths() [9]*float64 {
	return [...]*float64{&c.Radius, &c.Height, &c.Speed, &c.JumpSpeed, &c.Gravity, &c.MaxFallSpeed, &c.Acceleration, &c.StepHeight, &c.CrouchHeight}
}

// Scaled returns c with each length, speed and acceleration multiplied by k.
func (c Config) Scaled(k float64) Config {
	for _, field := range c.lengths() {
		*field = float64(*field * k)
	}
	return c
}

// WithDefaultsFor is WithDefaults for a world that may be two-dimensional, where c is in the world's units and so
// are the defaults. A body that is seen from above is a circle, so its Height is its width, and it cannot crouch.
func (c Config) WithDefaultsFor(flat collision.Flat) Config {
	if flat.On() && !c.Filled {
		defaults := Config{}.WithDefaults().Scaled(flat.Unit)
		values := defaults.lengths()
		for i, field := range c.lengths() {
			*field = cmp.Or(*field, *values[i])
		}
	}
	c = c.WithDefaults()
	if flat.On() && !flat.Side {
		c.Height, c.CrouchHeight = c.Radius+c.Radius, 0
	}
	return c
}
