package movement

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/upright"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// defaultMargin is the server's limit over the client's.
	defaultMargin = 1.25
	// marginRounding is how much of a margin is kept for the rounding of positions, and not used to catch up.
	marginRounding = 0.02
	// maxSpeed, in metres a second, keeps a limit's arithmetic finite.
	maxSpeed = 1e9
)

// A rule is what one move is held to.
type rule struct {
	reach           // metres a second of the client's time
	mode    string  // "" for the SpeedLimit's own
	jump    float64 // metres a second
	gravity float64 // metres a second squared; 0 if none applies
	pull    float64 // the most that may speed up a fall, likewise; +Inf for a body that dives
	tilts   bool
}

// or returns the rule that allows what either does.
func (r rule) or(other rule) rule {
	return rule{
		r.reach.or(other.reach), cmp.Or(r.mode, other.mode), max(r.jump, other.jump),
		min(r.gravity, other.gravity), max(r.pull, other.pull), r.tilts || other.tilts,
	}
}

func (r rule) jumpHeight() float64 { return r.jump * r.jump / (2 * r.gravity) }

// A limit is a checked copy of a SpeedLimit whose defaults are filled in.
type limit struct {
	given     components.SpeedLimit // its Modes and Body are our own
	shape     shape                 // in the stance that the body has
	standing  shape
	margin    float64 // the server's limit over the client's
	tolerance float64
	frame     upright.Frame // of the room, whose units given is in
}

func newLimit(c *components.SpeedLimit, flat collision.Flat) (*limit, error) {
	l := &limit{given: *c, margin: defaultMargin, tolerance: cmp.Or(c.Tolerance, 1), frame: upright.Of(flat)}
	l.given.Modes = slices.Clone(c.Modes)
	if c.Body != nil {
		l.given.Body, l.shape.Config = new(*c.Body), *c.Body
	}
	l.shape.Config = l.shape.WithDefaultsFor(flat).Scaled(1 / l.frame.Metre())
	if c.ServerMax != 0 && c.Max != 0 {
		l.margin = c.ServerMax / c.Max
	}
	l.shape.StepHeight = min(max(l.shape.StepHeight, 0), l.shape.Height)
	l.standing = l.shape
	b := l.shape
	switch {
	case !positive(c.Max, c.Up, c.Down, l.margin-1):
		return nil, errors.New("speeds must be positive or 0, and ServerMax at least Max")
	case !positive(l.tolerance - 1):
		return nil, errors.New("a Tolerance is a factor of 1 or more, such as 1.15")
	case !(b.Radius > 2*shrink) || !positive(b.Height, b.JumpSpeed, b.Gravity, b.MaxFallSpeed, b.Acceleration, b.MaxSlope, b.StepHeight, b.CrouchHeight, b.CrouchPace):
		return nil, fmt.Errorf("the numbers of its Body %+v must be positive or 0, and the Radius over %v", b.Scaled(l.frame.Metre()), 2*shrink*l.frame.Metre())
	}
	if err := checkCrouch(b.Scaled(l.frame.Metre())); err != nil {
		return nil, err
	}
	l.margin = max(l.margin, 1+marginRounding)
	for i, mode := range c.Modes {
		if mode.Name == "" || len(mode.Name) > wire.MaxMode || findMode(c.Modes, mode.Name) != &c.Modes[i] {
			return nil, fmt.Errorf("the mode %q needs a name of its own, of 1 to %d bytes", mode.Name, wire.MaxMode)
		}
		if !positive(mode.Max, mode.Up, mode.Down) {
			return nil, fmt.Errorf("the speeds of the mode %q must be positive or 0", mode.Name)
		}
	}
	return l, nil
}

// positive reports whether none of some numbers is negative or NaN.
func positive(numbers ...float64) bool {
	return !slices.ContainsFunc(numbers, func(x float64) bool { return !(x >= 0) })
}

func findMode(modes []components.Mode, name string) *components.Mode {
	for i := range modes {
		if modes[i].Name == name {
			return &modes[i]
		}
	}
	return nil
}

func (l *limit) describes(c *components.SpeedLimit) bool {
	g := &l.given
	return g.Max == c.Max && g.ServerMax == c.ServerMax && g.Up == c.Up && g.Down == c.Down &&
		g.Weightless == c.Weightless && g.Dives == c.Dives && g.Tilts == c.Tilts && g.Tolerance == c.Tolerance && g.Response == c.Response &&
		(g.Body == nil) == (c.Body == nil) && (g.Body == nil || *g.Body == *c.Body) && slices.Equal(g.Modes, c.Modes)
}

// rule returns what a claim to a mode gets.
func (l *limit) rule(claimed string, granted bool) rule {
	g := &l.given
	r := rule{reach: reach{g.Max, g.Up, g.Down}, tilts: g.Tilts || g.Body == nil || l.frame.Flat()}
	weightless, dives := g.Weightless || l.frame.Overhead(), g.Dives
	if mode := findMode(g.Modes, claimed); mode != nil && (granted || !mode.Locked) {
		r.mode, r.reach = mode.Name, reach{mode.Max, mode.Up, mode.Down}
		weightless, dives = weightless || mode.Weightless, dives || mode.Dives
	} else if claimed == components.Crouching && l.crouches() {
		r.horizontal = g.Max * min(l.standing.CrouchPace, 1) // also where the mode is locked, and a ceiling keeps it down
		if mode == nil {
			r.mode = claimed
		}
	}
	r.reach = r.times(l.tolerance / l.frame.Metre())
	r.reach = reach{min(r.horizontal, maxSpeed), min(r.up, maxSpeed), min(r.down, maxSpeed)}
	if g.Body != nil && !weightless {
		r.jump, r.gravity = l.shape.JumpSpeed*math.Sqrt(l.tolerance), l.shape.Gravity
	}
	r.pull = r.gravity * l.tolerance
	if dives {
		r.pull = math.Inf(1)
	}
	return r
}
