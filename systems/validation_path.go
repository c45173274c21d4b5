package systems

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/seat"
	"github.com/umpire/umpire/internal/wire"
)

// maxThrow bounds, in metres, how much of the level is searched for a solid that an owner was put in.
const maxThrow = 16

// A path is one move's way through the built-in checks: the speed limit first,
// so that what is swept is short whatever is claimed, and then gravity and walls.
type path struct {
	*ownership
	m     *mover
	entry *seat.Entry
	delta time.Duration

	rule rule
	view view
	arc  arc
	from r3.Vec

	rising bool // the owner's own path is

	refused bool // nothing of the move stands
	resets  bool // the owner is put where the move ends
}

// begin finds the rule and the level that the move is held to.
func (p *path) begin() {
	m := p.m
	if p.entry.Has&wire.HasMode != 0 {
		m.mode = string(p.entry.Data)
	}
	p.follow(m, p.entry.Acked)
	if m.limit == nil {
		return
	}
	p.rule = p.ruleOf(m, p.delta)
	if m.hasBody() {
		p.rule.horizontal = m.coast(p.rule.horizontal, p.delta)
		if p.rule.gravity > 0 {
			p.rule.up = max(p.rule.up, m.rise)
		}
		p.ride(m)
		p.view = p.viewOf(m, (p.rule.horizontal+max(p.rule.up, p.rule.down))*p.delta.Seconds())
		p.dislodge(m, p.view)
		m.settle(p.rule, p.view.disturbed || p.unaware() || m.leeway > 0)
		// A call made during a step follows that step's move, so the grant that it asks for is a step late.
		if !m.shaken && p.entry.Has&wire.HasMode != 0 && p.rule.mode != m.mode {
			m.leeway += lostAstray
		}
	}
}

// unaware reports whether an outage has kept from the owner what the server now holds them to.
func (p *path) unaware() bool {
	return p.entry.Acked < p.m.assumed || p.m.lapsed > 0 && p.Seat.Time(p.entry.Acked) < p.Seat.Time(p.m.lapsed)+reaction
}

// end returns where the checks let a claim go.
func (p *path) end(claim r3.Vec) r3.Vec {
	m := p.m
	p.from, p.rising = m.Head, claim.Y > m.Head.Y+m.astray.Y+risingReach
	switch {
	case m.limit == nil:
		m.astray = r3.Vec{}
		if p.entry.Overdraft != seat.Paid {
			return m.Head
		}
		return claim
	case !m.hasBody():
		m.astray = r3.Vec{}
		return p.limitSpeed(claim)
	}
	target := p.limitSpeed(claim)
	to, _ := m.headSpare.spend(maxHeadSpare, p.rule.reach, p.delta, m.Head, target)
	if p.rule.gravity > 0 {
		p.arc = m.arc(p.view.level, p.rule, p.delta)
	}
	end, over := m.confine(p.view.level, p.rule, p.arc, to)
	if m.astray = r3.Sub(target, end); !m.shaken && over.rule != "" && geom.Length(m.astray) > slack {
		p.refuse(over, false)
		p.resets = true
	}
	if m.ignoresCorrections(p.entry.Acked, p.delta) {
		p.refuse(excess{"no-ack", m.ignored.Seconds(), maxEase.Seconds()}, false)
		p.resets = true
	}
	return end
}

// limitSpeed returns how far toward a point the owner gets from their last
// claim. That does not depend on corrections, which shift both alike.
func (p *path) limitSpeed(claim r3.Vec) r3.Vec {
	m, leeway := p.m, p.m.leeway
	from := r3.Add(m.Head, m.astray)
	m.leeway = 0
	if p.entry.Overdraft != seat.Paid {
		if m.shaken, m.nudged = true, m.nudged || p.entry.Overdraft == seat.Outage; p.rule.gravity > 0 {
			from.Y = claim.Y // to shift a jump's height would put its landing in the ground, or above it
		}
		return from
	}
	m.last = p.rule.times(m.limit.margin)
	m.peak = m.peak.or(m.last)
	to, over := m.claimSpare.spend(maxSpare, p.rule.reach, p.delta, from, claim)
	if over.rule == "" {
		return to
	}
	if p.view.disturbed {
		leeway += lostAstray
	}
	held := m.hasBody() && (geom.Length(r3.Sub(claim, to)) <= leeway || m.shaken && p.thrown(from, over))
	if m.shaken = true; held {
		return claim
	}
	p.refuse(over, p.unaware())
	return to
}

// thrown reports whether the server may have caused an excess of speed: by a launch that
// the head did not share, or by putting the owner in a solid, which their controller leaves at once.
func (p *path) thrown(from r3.Vec, over excess) bool {
	m := p.m
	if over.rule == "vertical-speed" && p.rule.gravity > 0 {
		return true
	}
	if !m.nudged && !p.view.disturbed {
		return false
	}
	own := r3.Sub(from, r3.Add(m.Unacknowledged, m.unsent))
	_, inside := p.viewOf(m, min(geom.Length(r3.Sub(own, m.Head)), maxThrow)).level.Penetration(slim(m.limit.body).Collider(raised(own, shrink)))
	return inside
}

func (p *path) refuse(over excess, excused bool) {
	m := p.m
	p.Game.Refused(core.Refusal{
		Player: m.owner, Entity: m.entity, Rule: over.rule, Claimed: over.claimed, Allowed: over.allowed, Excused: excused,
	})
	p.refused = m.limit.given.Response == components.Refuse
}

// finish runs once the move is committed.
func (p *path) finish() {
	m := p.m
	if m.hasBody() && p.observe(m) != nil && !m.resetDue {
		m.fly(p.rule, p.arc, p.from.Y, p.delta)
		reach := groundReach
		if p.rising || !m.grounded && m.rise > riseRounding {
			reach = risingReach
		}
		p.probe(m, p.view, reach)
	}
	if p.resets {
		m.convict()
	}
}
