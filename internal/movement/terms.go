package movement

import (
	"slices"
	"time"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/core"
)

const (
	// reaction is how long an owner has to act on a change, from the sync that told them of it.
	reaction = 100 * time.Millisecond
	// braking is how long an owner is taken to need to come down from a speed that has lapsed.
	braking = time.Second
)

// terms are the limits that an owner may be moving by. One that allows more applies
// at once. One that allows less waits until the owner has had the news, or should have.
type terms struct {
	limit    *limit        // nil without a SpeedLimit
	former   []formerLimit // those that the owner may not know are gone, oldest first
	lapsed   uint64        // when the last one was replaced that timed out with the owner still unaware
	mode     string        // as claimed
	crouched bool          // by that claim, or for want of room to stand up
	// forfeited is for how much more of their time the owner may be moving by a grant or a momentum that has lapsed.
	forfeited time.Duration
}

type formerLimit struct {
	*limit
	replaced uint64        // the tick
	known    time.Duration // the client time that the owner has moved for since they heard
}

func (t *terms) hasBody() bool { return t.limit != nil && t.limit.given.Body != nil }

// review takes in an entity's component, which may be nil, and fills in its defaults.
func (t *terms) review(c *components.SpeedLimit, flat collision.Flat, tick uint64) error {
	if c == nil && t.limit == nil || c != nil && t.limit != nil && t.limit.describes(c) {
		return nil
	}
	if t.limit != nil {
		t.former, t.limit = append(t.former, formerLimit{limit: t.limit, replaced: tick}), nil
	}
	var err error
	if c != nil {
		c.FillFor(flat)
		t.limit, err = newLimit(c, flat)
		t.fit()
	}
	return err
}

// lapse forgets the limits that were replaced before a tick.
func (t *terms) lapse(overdue uint64) {
	for len(t.former) > 0 && t.former[0].replaced < overdue {
		t.lapsed, t.former = t.former[0].replaced, t.former[1:]
	}
}

// waitGrants lets the grants that have begun wait for an owner who has stopped, as in a hidden tab, for up to the grace period.
func waitGrants(grants []core.Grant, stopped, grace time.Duration) {
	for i := range grants {
		if g := &grants[i]; g.Begun {
			g.Waited = min(g.Waited+stopped, grace)
		}
	}
}

// lapseGrants returns the grants that are still good, if what was due before a server time is overdue.
func (t *terms) lapseGrants(grants []core.Grant, overdue time.Duration) []core.Grant {
	return slices.DeleteFunc(grants, func(g core.Grant) bool {
		lapsed := g.Ends+g.Waited < overdue
		if lapsed && g.Left > 0 {
			t.forfeit(g.Left)
		}
		return lapsed || g.Left <= 0
	})
}

// forfeit notes that the owner has lost a speed that they may go on using for a time.
func (t *terms) forfeit(d time.Duration) { t.forfeited = max(t.forfeited, d+braking) }

// spend returns the rule for a span of client time, which it takes from the grants.
// The owner has had the syncs up to a tick, and a grant may overrun by a step of some length.
func (t *terms) spend(grants []core.Grant, span, step time.Duration, seen uint64) rule {
	t.forfeited = max(t.forfeited-span, 0)
	// Syncs come in bunches, so the time to react is counted in the owner's moves.
	for len(t.former) > 0 && t.former[0].known >= reaction {
		t.former = t.former[1:]
	}
	for i := range t.former {
		if seen >= t.former[i].replaced {
			t.former[i].known += span
		}
	}
	// A grant runs without a break from its first use. Claimed in scraps, it would leave momentum in every gap.
	g := current(grants, t.mode, seen)
	granted := g != nil && g.Left > 0 && span <= g.Left+step
	if g != nil && span > 0 {
		g.Begun = true
	}
	for i := range grants {
		if grants[i].Begun {
			grants[i].Left -= span
		}
	}
	return t.rule(granted)
}

// current returns the grant of a mode that holds for an owner who has had the syncs up to a tick, or nil. It ends those that this replaces.
func current(grants []core.Grant, mode string, seen uint64) (found *core.Grant) {
	for i := range grants {
		if g := &grants[i]; g.Mode == mode && (found == nil || found.Left <= 0 || g.From <= seen) {
			if found != nil {
				found.Left = 0
			}
			found = g
		}
	}
	return found
}

// peek returns the rule with no grant, or the zero rule if there is no limit.
func (t *terms) peek() rule { return t.rule(false) }

func (t *terms) rule(granted bool) rule {
	if t.limit == nil {
		return rule{tilts: true}
	}
	mode := t.mode
	if t.crouched && mode != components.Crouching {
		mode, granted = components.Crouching, false // the grant is of the mode that was claimed
	}
	r := t.limit.rule(mode, granted)
	for _, l := range t.former {
		r = r.or(l.rule(mode, granted))
	}
	return r
}
