// Package track is a room type that extrapolates.
package track

import (
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

// Type has one runner, who goes along X at 8 m/s.
var Type = game.Type{Name: "track", Extrapolate: 250 * time.Millisecond, Setup: func(r *game.Room) {
	runner := r.On(r.Spawn(ecs.With(components.At(0, 0, 0))))
	runner.OnUpdate(0, func() { runner.Transform().Position.X += 8 * r.Delta() })
}}
