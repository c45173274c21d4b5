package systems

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// reaction is how long an owner has to act on a change, from the sync that told them of it.
	reaction = 100 * time.Millisecond
	// roundTrip is the longest wait for news to reach an owner and show in their moves, stalls apart.
	roundTrip = 500 * time.Millisecond
	// defaultMargin is the server's limit over the client's.
	defaultMargin = 1.25
	// maxSpeed, in metres a second, keeps a limit's arithmetic finite.
	maxSpeed = 1e9
)

// A rule is what one move is held to.
type rule struct {
	reach           // metres a second of the client's time
	mode    string  // "" for the SpeedLimit's own
	jump    float64 // metres a second
	gravity float64 // metres a second squared; 0 if none applies
}

func (r rule) or(other rule) rule {
	return rule{r.reach.or(other.reach), cmp.Or(r.mode, other.mode), max(r.jump, other.jump), min(r.gravity, other.gravity)}
}

// A limit is a copy of a SpeedLimit, with its defaults worked out.
type limit struct {
	given     components.SpeedLimit // its Modes and Body are our own
	body      character.Config
	base      reach
	margin    float64 // the server's limit over the client's
	tolerance float64
	replaced  uint64        // the tick at which another took its place
	known     time.Duration // the client time that the owner has moved for since they heard
}

func newLimit(c *components.SpeedLimit) (*limit, error) {
	l := &limit{given: *c, margin: defaultMargin, tolerance: cmp.Or(c.Tolerance, 1)}
	l.given.Modes = slices.Clone(c.Modes)
	if c.Body != nil {
		l.body = *c.Body
		given := l.body
		l.given.Body = &given
	}
	l.body = l.body.WithDefaults()
	b, top := &l.body, cmp.Or(c.Max, l.body.Speed)
	l.base = reach{top, cmp.Or(c.Up, 12), cmp.Or(c.Down, 55)}
	if c.Body != nil {
		l.base = reach{top, cmp.Or(c.Up, max(12, b.JumpSpeed, top*b.MaxSlope)), cmp.Or(c.Down, max(55, b.MaxFallSpeed))}
	}
	if c.ServerMax != 0 {
		l.margin = c.ServerMax / top
	}
	switch {
	case !positive(l.base.horizontal, l.base.up, l.base.down, l.margin) || l.margin < 1:
		return nil, errors.New("speeds must be positive, and ServerMax at least Max")
	case !positive(l.tolerance) || l.tolerance < 1:
		return nil, errors.New("a Tolerance is a factor of 1 or more, such as 1.15")
	case !positive(b.Radius-2*shrink, b.Height, b.JumpSpeed, b.Gravity, b.MaxFallSpeed, b.Acceleration, b.MaxSlope):
		return nil, fmt.Errorf("the numbers of its Body %+v must be positive, and the Radius over %v", *b, 2*shrink)
	}
	for i, mode := range c.Modes {
		if mode.Name == "" || len(mode.Name) > wire.MaxMode || findMode(c.Modes, mode.Name) != &c.Modes[i] {
			return nil, fmt.Errorf("the mode %q needs a name of its own, of 1 to %d bytes", mode.Name, wire.MaxMode)
		}
		if !positive(cmp.Or(mode.Max, 1), cmp.Or(mode.Up, 1), cmp.Or(mode.Down, 1)) {
			return nil, fmt.Errorf("the speeds of the mode %q must be positive", mode.Name)
		}
	}
	return l, nil
}

func positive(numbers ...float64) bool {
	return !slices.ContainsFunc(numbers, func(x float64) bool { return !(x > 0) })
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
		g.Weightless == c.Weightless && g.Tolerance == c.Tolerance && g.Response == c.Response &&
		(g.Body == nil) == (c.Body == nil) && (g.Body == nil || *g.Body == *c.Body) && slices.Equal(g.Modes, c.Modes)
}

// rule returns what a claim to a mode gets.
func (l *limit) rule(claimed string, granted bool) rule {
	r, weightless := rule{reach: l.base}, l.given.Weightless
	if mode := findMode(l.given.Modes, claimed); mode != nil && (granted || !mode.Locked) {
		r.mode, weightless = mode.Name, weightless || mode.Weightless
		r.reach = reach{cmp.Or(mode.Max, r.horizontal), cmp.Or(mode.Up, r.up), cmp.Or(mode.Down, r.down)}
		if l.given.Body != nil && mode.Up == 0 && l.given.Up == 0 {
			r.up = max(r.up, r.horizontal*l.body.MaxSlope)
		}
	}
	r.reach = r.times(l.tolerance)
	r.reach = reach{min(r.horizontal, maxSpeed), min(r.up, maxSpeed), min(r.down, maxSpeed)}
	if l.given.Body != nil && !weightless {
		r.jump, r.gravity = l.body.JumpSpeed*math.Sqrt(l.tolerance), l.body.Gravity
	}
	return r
}

// terms are the limits that a mover's owner may be moving by.
type terms struct {
	limit  *limit   // nil without a SpeedLimit
	former []*limit // those that the owner may not know are gone, oldest first
	lapsed uint64   // when the last one was replaced that timed out with the owner still unaware
}

func (m *mover) hasBody() bool { return m.limit != nil && m.limit.given.Body != nil }

// overdue reports whether any link that is within the grace period would have
// brought the owner's answer to something sent at a server time.
func (o *ownership) overdue(m *mover, sent time.Duration) bool {
	return o.Now()-m.owner.Seat.Timeline.Backlog() > sent+o.Seat.Grace+roundTrip
}

// reviewLimit takes in a change to a mover's SpeedLimit, and forgets limits and grants whose time is up.
func (o *ownership) reviewLimit(m *mover) {
	switch c := o.limits.Get(m.entity); {
	case c == nil:
		m.terms = terms{}
	case m.limit == nil || !m.limit.describes(c):
		l, err := newLimit(c)
		if err != nil {
			panic(fmt.Sprintf("umpire: the speed limit %+v of %v: %v", *c, m.entity, err))
		}
		if m.limit != nil {
			m.limit.replaced = o.Tick
			m.former = append(m.former, m.limit)
		}
		m.limit = l
	}
	for len(m.former) > 0 && o.overdue(m, o.Seat.Time(m.former[0].replaced)) {
		m.lapsed, m.former = m.former[0].replaced, m.former[1:]
	}
	if motion := o.Motions.Get(m.entity); motion != nil {
		motion.Grants = slices.DeleteFunc(motion.Grants, func(g core.Grant) bool { return g.Left <= 0 || o.overdue(m, g.Ends) })
	}
}

// knows reports whether the owner, at their place on the timeline, has had time to act on a tick's change.
func (o *ownership) knows(m *mover, tick uint64) bool {
	return o.Seat.Time(m.seen) >= o.Seat.Time(tick)+reaction
}

// ruleOf returns the rule for a mover's next span of client time, which it takes from any grant.
func (o *ownership) ruleOf(m *mover, span time.Duration) rule {
	// Syncs come in bunches, so the time to react is counted in the owner's moves.
	for len(m.former) > 0 && m.former[0].known >= reaction {
		m.former = m.former[1:]
	}
	granted := false
	if motion := o.Motions.Get(m.entity); motion != nil {
		for i := range motion.Grants {
			if g := &motion.Grants[i]; g.Mode == m.mode && g.Left > 0 {
				granted, g.Left = span <= g.Left+o.Seat.Delta, g.Left-span
			}
		}
	}
	r := m.limit.rule(m.mode, granted)
	for _, l := range m.former {
		if r = r.or(l.rule(m.mode, granted)); m.seen >= l.replaced {
			l.known += span
		}
	}
	return r
}
