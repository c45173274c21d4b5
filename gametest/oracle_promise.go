package gametest

import (
	"cmp"
	"math"
	"slices"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/upright"
)

// speeds are limits in m/s, and whether gravity is off or may be outrun.
type speeds struct {
	across, up, down  float64
	weightless, dives bool
}

func (s speeds) or(other speeds) speeds {
	return speeds{max(s.across, other.across), max(s.up, other.up), max(s.down, other.down), s.weightless || other.weightless, s.dives || other.dives}
}

// A promise is the limits that a game's settings give, as docs/movement.md reads them.
type promise struct {
	speeds                    // the most that an owner may claim with no grant
	body     character.Config // with its defaults, which an entity with no body has too
	standing character.Config // body is as low as it can crouch, which is all that must fit, and this is upright
	hasBody  bool
	settings components.SpeedLimit
	walk     *character.Config // of a bundled controller that inputs drive
	frame    upright.Frame     // settings are in the room's units, and the rest in metres
}

// filled returns settings with their defaults, as an entity's component has them.
func filled(settings components.SpeedLimit, flat collision.Flat) components.SpeedLimit {
	settings.Modes = slices.Clone(settings.Modes)
	settings.FillFor(flat)
	return settings
}

func promiseOf(settings components.SpeedLimit, flat collision.Flat) promise {
	l := promise{settings: settings, hasBody: settings.Body != nil, frame: upright.Of(flat)}
	if l.hasBody {
		l.body = *settings.Body
	}
	l.standing = l.body.WithDefaultsFor(flat).Scaled(1 / l.frame.Metre())
	l.body = l.standing
	if l.body.CrouchHeight > 0 {
		l.body.Height = max(min(l.body.CrouchHeight, l.body.Height), 2*l.body.Radius)
	}
	l.speeds = l.in(components.Mode{Max: settings.Max, Up: settings.Up, Down: settings.Down})
	for _, mode := range settings.Modes {
		if !mode.Locked {
			l.speeds = l.or(l.in(mode))
		}
	}
	return l
}

// in returns the limits in a mode.
func (l promise) in(mode components.Mode) speeds {
	set, tolerance := l.settings, cmp.Or(l.settings.Tolerance, 1)/l.frame.Metre()
	return speeds{
		mode.Max * tolerance, mode.Up * tolerance, mode.Down * tolerance,
		!l.hasBody || set.Weightless || mode.Weightless || l.frame.Overhead(), set.Dives || mode.Dives,
	}
}

// pace returns the fastest that ServerMax lets a backlog clear. It keeps 2% for rounding.
func (l promise) pace() float64 {
	margin := 1.25
	if l.settings.ServerMax > 0 && l.settings.Max > 0 {
		margin = l.settings.ServerMax / l.settings.Max
	}
	return max(margin-0.02, 1)
}

// jumpSpeed returns how fast a jump may start, in m/s.
func (l promise) jumpSpeed() float64 {
	return l.body.JumpSpeed * math.Sqrt(cmp.Or(l.settings.Tolerance, 1))
}

// braking returns how much further than its limit a body goes as it slows to that limit, and for how long. It is
// slowest to brake while it turns, when its whole acceleration goes along the tangent to the circle of legal velocities.
func (l promise) braking(from, limit float64) (metres, seconds float64) {
	if from <= limit {
		return 0, 0
	}
	tangent := math.Sqrt(from*from - limit*limit)
	area := tangent * from / 2
	if limit > 0 {
		area += limit*limit*math.Asinh(tangent/limit)/2 - limit*tangent
	}
	return area / l.body.Acceleration, tangent / l.body.Acceleration
}
