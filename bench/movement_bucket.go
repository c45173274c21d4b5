package main

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/validate"
)

// A distanceBucket is the limiter that many games write: a token bucket of horizontal
// metres, which fills in server time. A move applies as it arrives, as far as the bucket
// pays for. It is given the same allowances as the built-in checks, and knows no walls or gravity.
type distanceBucket struct {
	speed float64       // m/s
	stall time.Duration // the longest that costs nothing
}

// Attach implements game.Script.
func (b distanceBucket) Attach(s *game.Scope) {
	const (
		drift          = 1.005                 // how fast an honest clock may run
		betweenUpdates = 50 * time.Millisecond // which is no part of a stall
	)
	depth := b.speed * (b.stall + betweenUpdates).Seconds()
	metres, filledAt := depth, s.Room().Now()
	s.ValidateMove(func(m *validate.Move) validate.Result {
		now := s.Room().Now()
		metres, filledAt = min(metres+b.speed*drift*(now-filledAt).Seconds(), depth), now
		way := r3.Sub(m.To.Position, m.From.Position)
		length := geom.Horizontal(way)
		if length > metres {
			m.To.Position.X = m.From.Position.X + way.X*metres/length
			m.To.Position.Z = m.From.Position.Z + way.Z*metres/length
		}
		metres = max(metres-length, 0)
		return validate.Pass
	})
}
