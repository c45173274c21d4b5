package movement

import (
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/core"
)

// reaction is how long an owner has to act on a change, from the sync that told them of it.
const reaction = 100 * time.Millisecond

// terms are the limits that an owner may be moving by. One that allows more applies
// at once. One that allows less waits until the owner has had the news, or should have.
type terms struct {
	limit  *limit        // nil without a SpeedLimit
	former []formerLimit // those that the owner may not know are gone, oldest first
	lapsed uint64        // when the last one was replaced that timed out with the owner still unaware
	mode   string        // as claimed
}

type formerLimit struct {
	*limit
	replaced uint64        // the tick
	known    time.Duration // the client time that the owner has moved for since they heard
}

func (t *terms) hasBody() bool { return t.limit != nil && t.limit.given.Body != nil }

// review takes in an entity's component, which may be nil, and fills in its defaults.
func (t *terms) review(c *components.SpeedLimit, tick uint64) error {
	if c == nil && t.limit == nil || c != nil && t.limit != nil && t.limit.describes(c) {
		return nil
	}
	if t.limit != nil {
		t.former, t.limit = append(t.former, formerLimit{limit: t.limit, replaced: tick}), nil
	}
	var err error
	if c != nil {
		c.Fill()
		t.limit, err = newLimit(c)
	}
	return err
}

// lapse forgets the limits that were replaced before a tick.
func (t *terms) lapse(overdue uint64) {
	for len(t.former) > 0 && t.former[0].replaced < overdue {
		t.lapsed, t.former = t.former[0].replaced, t.former[1:]
	}
}

// spend returns the rule for a span of client time, which it takes from the grants.
// The owner has had the syncs up to a tick, and a grant may overrun by a step of some length.
func (t *terms) spend(grants []core.Grant, span, step time.Duration, seen uint64) rule {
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
	granted := false
	for i := range grants {
		g := &grants[i]
		if g.Mode == t.mode && g.Left > 0 {
			granted, g.Begun = span <= g.Left+step, g.Begun || span > 0
		}
		if g.Begun {
			g.Left -= span
		}
	}
	return t.rule(granted)
}

// peek returns the rule with no grant, or the zero rule if there is no limit.
func (t *terms) peek() rule { return t.rule(false) }

func (t *terms) rule(granted bool) rule {
	if t.limit == nil {
		return rule{tilts: true}
	}
	r := t.limit.rule(t.mode, granted)
	for _, l := range t.former {
		r = r.or(l.rule(t.mode, granted))
	}
	return r
}
