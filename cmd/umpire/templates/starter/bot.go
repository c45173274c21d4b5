package main

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
)

// chaseGems makes a client jog to the nearest gem. A bot sees and may do only what a browser does.
func chaseGems(c *bot.Client) {
	c.OnStep(func(dt float64) {
		for _, me := range c.Controlled() {
			at := &me.Control().Position
			target, nearest := *at, math.Inf(1)
			for _, e := range c.Entities() {
				if d := distance(*at, e.Latest().Position); bot.Has(e, gem) && d < nearest {
					target, nearest = e.Latest().Position, d
				}
			}
			stride := tuning.Speed / 2 * dt
			*at = r3.Add(*at, r3.Scale(min(stride/nearest, 1), r3.Sub(target, *at)))
		}
	})
}
