package movement

import (
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/seat"
	"github.com/umpire/umpire/internal/wire"
)

// maxThrow bounds, in metres, how much of the level is searched for a solid that an owner was put in.
const maxThrow = 16

// A move is one of an owner's, on its way through the rules.
type move struct {
	*mover
	entry *seat.Entry
	delta time.Duration        // the client time that it covers
	claim components.Transform // with the corrections that the owner has yet to apply

	rule   rule
	given  reach // by the game, before momentum and jumps. A page need not know that one is 0.
	lent   reach // in metres, for a step
	view   view
	arc    arc
	climb  float64 // of the owner's own path, in metres
	caught bool    // a one-way floor has lifted the head, which it may not have done to the owner
	faults int     // how many rules it has been refused by
	resets bool    // the owner is put where it ends
}

// Move judges a move of an entity that its sender may move. The steps are those of docs/movement.md.
func (r *Referee) Move(e *seat.Entry) {
	m := r.moverOf.Get(e.Entity)
	if m == nil || !r.observe(m) || !m.ledger.plays(e.Epoch) {
		return
	}

	// 1. Time. A move that did not fit on the timeline ends its epoch.
	if e.Overflow != seat.Accepted {
		m.refuse(overflowed(e))
		m.cut()
		return
	}
	rule := malformed(e)
	if !m.rate.admits(r.room.Now()) {
		rule = "move-rate"
	}
	if rule != "" {
		m.refuse(excess{rule: rule}, false)
		m.reset()
		return
	}
	mv := r.begin(m, e)
	to := mv.claim

	// 2. Speed. It comes first, so that what is swept is short whatever is claimed.
	mv.borrowStep()
	target := r.limitSpeed(&mv)
	to.Position, m.ledger.gap = target, r3.Vec{}

	if m.terms.hasBody() && !m.frozen {
		to.Position, _ = m.head.spend(mv.earned(), m.ledger.Head, target)

		// 3. Gravity.
		var gravity, wall excess
		to.Position, gravity = mv.limitHeight(to.Position)

		// 4. Walls.
		to.Position, wall = mv.limitWalls(to.Position)
		mv.blame(target, to.Position, gravity, wall)
	}
	if mv.faults > 0 && m.terms.limit.given.Response == components.Refuse {
		m.resetAtFault()
		return
	}

	// 5. Permissions, and the game's validators.
	if !r.validate(&mv, to) {
		return
	}
	mv.finish()

	// 6. Server speed. LimitServerSpeed holds the moves to this at the next sync.
	if m.terms.limit != nil {
		m.sync.allow(mv.rule.times(m.terms.limit.margin))
	}
}

// malformed names what makes a move meaningless, if anything does.
func malformed(e *seat.Entry) (rule string) {
	length2 := geom.Dot(e.Rotation, e.Rotation)
	switch {
	case e.Delta < 0:
		return "negative-delta"
	case !geom.Within(e.Position, maxCoordinate) || !geom.Within(e.Scale, maxCoordinate):
		return "not-finite"
	case e.Has&wire.HasRotation != 0 && !(length2 > 0.81 && length2 < 1.21):
		return "bad-rotation"
	}
	return ""
}

// cut goes on to the epoch that Rewind began. If it began none, the owner is reset.
func (m *mover) cut() {
	if !m.ledger.cut() {
		m.reset()
	}
	m.terms.mode, m.excuse.disturbed = "", true
}

// begin finds the rule and the level that a move is held to, and what it claims.
func (r *Referee) begin(m *mover, e *seat.Entry) move {
	mv := move{mover: m, entry: e}
	if e.Step != m.stride.step { // a second move in one step gets no more time
		mv.delta = e.Delta
	}
	if e.Has&wire.HasMode != 0 {
		m.terms.mode = string(e.Data)
	}
	m.movedAt = r.room.Now()
	m.follow(e.Acked)
	cramped := m.takeStance(func() *collision.Level { return r.viewIn(&r.scenery.brief, m, 0).level })
	if cramped && m.excuse.disturbed { // the owner may be in the open, where the head is not
		m.terms.forfeit(0)
	}
	mv.rule = r.ruleOf(m, mv.delta)
	mv.given = mv.rule.reach
	if mv.rule.mode != m.terms.mode && m.movedAt < m.owner.SparedUntil { // that call would have granted the mode
		m.terms.forfeit(0)
	}
	if m.terms.hasBody() && !m.frozen {
		r.beginBody(&mv)
	}
	mv.claim = mv.readClaim()
	if mv.view.level != nil && r.room.Frame.Side() {
		r.chooseFloors(&mv)
	}
	return mv
}

func (r *Referee) beginBody(mv *move) {
	m, rule := mv.mover, &mv.rule
	var lapsed bool
	own, patience := rule.horizontal, m.timeline().Lag()+r.room.Seat.Grace
	rule.horizontal, lapsed = m.momentum.coast(rule.horizontal, m.terms.limit.shape.Acceleration, mv.delta, r.room.Now(), patience)
	if n := len(m.terms.former); n > 0 && own > m.terms.limit.rule(m.terms.mode, true).horizontal { // or the lag would count twice
		m.momentum.backdate(r.room.Seat.Time(m.terms.former[n-1].replaced), m.terms.limit.shape.Acceleration)
	}
	if rule.horizontal > own && rule.gravity > 0 { // it may be on a slope
		rule.reach = rule.reach.or(reach{up: rule.horizontal, down: rule.horizontal}.times(m.terms.limit.shape.MaxSlope))
	}
	if lapsed {
		m.terms.forfeit(0)
	}
	if rule.gravity > 0 {
		rule.up = max(rule.up, m.flight.rise)
	}
	m.followPlatform()
	mv.view = r.view(m, (rule.horizontal+max(rule.up, rule.down))*mv.delta.Seconds())
	m.dislodge(mv.view)
	if !m.flight.known {
		m.probe(mv.view, m.flight.reach())
	}
	m.excuse.review(mv.view.changing || mv.unaware() || m.inFlight(), m.flight.grounded || rule.gravity == 0, m.ledger.gap)
	m.excuse.replay = max(m.excuse.replay-mv.delta, 0)
	// A call made during a step follows that step's move, so the grant that it asks for is a step late.
	if !m.excuse.disturbed && mv.entry.Has&wire.HasMode != 0 && rule.mode != m.terms.mode {
		m.excuse.leeway += hugeGap
	}
}

// unaware reports whether lag has kept from the owner what the server now holds them to.
func (mv *move) unaware() bool {
	at, lapsed := mv.room.Seat.Time, mv.terms.lapsed
	return mv.entry.AfterOutage || mv.entry.Acked < mv.assumed || lapsed > 0 && at(mv.entry.Acked) < at(lapsed)+reaction
}

func (mv *move) readClaim() components.Transform {
	e, l, claim := mv.entry, &mv.ledger, mv.atHead()
	if e.Has&wire.HasRotation != 0 && !sameRotation(e.Rotation, claim.Rotation, 1.5e-6) { // or it is the head's, in single precision
		claim.Rotation = mv.room.Frame.Turn(geom.Unit(e.Rotation))
	}
	if e.Has&wire.HasScale != 0 {
		claim.Scale = mv.room.Frame.Size(e.Scale)
	}
	if mv.frozen {
		return claim
	}
	if e.Has&wire.HasProgress != 0 {
		before := l.Unacknowledged
		if !l.acknowledge(e.Number) {
			mv.refuse(excess{rule: "forged-ack", claimed: float64(e.Number) / wire.ProgressUnit, allowed: float64(l.progress-l.base) / wire.ProgressUnit}, false)
		}
		mv.excuse.applied(geom.Length(r3.Sub(before, l.Unacknowledged)))
	}
	if e.Has&wire.HasPosition != 0 {
		l.ClientPosition = mv.room.Frame.In(e.Position)
	}
	claim.Position = l.target()
	if e.Has&(wire.HasPosition|wire.HasProgress) != 0 {
		claim.Position = r3.Add(l.ClientPosition, l.outstanding())
	}
	mv.climb = claim.Position.Y - l.target().Y
	return claim
}

// earned returns how far the move's time lets it go.
func (mv *move) earned() reach {
	earned := mv.rule.over(mv.delta, mv.room.Seat.Delta)
	earned.up, earned.down = earned.up+mv.lent.up, earned.down+mv.lent.down
	return earned
}

// limitSpeed returns how far toward the claim the owner gets from their last one.
// That does not depend on corrections, which shift both alike.
func (r *Referee) limitSpeed(mv *move) r3.Vec {
	claim, from, leeway := mv.claim.Position, mv.ledger.target(), mv.excuse.leeway
	mv.excuse.leeway = 0
	if mv.terms.limit == nil || mv.frozen {
		return claim
	}
	to, over := mv.claims.spend(mv.earned(), from, claim)
	if over.rule == "" {
		return to
	}
	// The head has a budget of its own, so letting a claim stand gains its owner nothing.
	stands := mv.terms.hasBody() && (mv.view.changing || geom.Length(r3.Sub(claim, to)) <= leeway || mv.excuse.disturbed && r.thrown(mv, from, over))
	mv.excuse.disturbed = true
	if stands {
		return claim
	}
	excused := mv.unaware() || mv.terms.forfeited > 0 || mv.halted(over, claim.Y > to.Y)
	mv.excuse.serverMoved = mv.excuse.serverMoved || excused
	mv.refuseWay(over, excused, from, claim, to)
	mv.faults++
	return to
}

// halted reports whether the game has set the limit that a move passed to 0.
func (mv *move) halted(over excess, rising bool) bool {
	switch {
	case over.rule == "speed":
		return mv.given.horizontal == 0
	case rising:
		return mv.given.up == 0
	}
	return mv.given.down == 0
}

// thrown reports whether the server may have caused an excess of speed: by a launch that
// the head did not share, or by putting the owner in a solid, which their controller leaves at once.
func (r *Referee) thrown(mv *move, from r3.Vec, over excess) bool {
	if over.rule == "vertical-speed" && mv.rule.gravity > 0 {
		return true
	}
	if !mv.excuse.serverMoved {
		return false
	}
	own := r3.Sub(from, mv.ledger.outstanding())
	_, inside := mv.terms.limit.shape.escape(r.viewIn(&r.scenery.brief, mv.mover, min(geom.Length(r3.Sub(own, mv.ledger.Head)), maxThrow)).level, own)
	return inside
}

// limitHeight returns the nearest point to another that gravity allows.
func (mv *move) limitHeight(to r3.Vec) (r3.Vec, excess) {
	mv.arc = arc{from: mv.ledger.Head, dt: mv.delta.Seconds()}
	if mv.rule.gravity == 0 {
		return to, excess{}
	}
	shape, tick := mv.terms.limit.shape, mv.room.Seat.Delta
	if mv.flight.grounded && mv.climb < 0 && to.Y > mv.ledger.Head.Y+slack { // the owner is on their way down to the head
		to.Y = mv.ledger.Head.Y
	}
	fall := arc{footing: math.Inf(-1), tread: math.Inf(-1)}
	if !mv.flight.grounded && mv.climb > 0 && mv.coyote.take() { // or it has landed and stepped up
		fall = mv.fall()
		mv.flight.rise = max(mv.flight.rise, mv.rule.jump)
	}
	mv.arc = mv.flight.arc(mv.view.level, shape, mv.rule, mv.ledger.Head, mv.delta, tick)
	mv.arc.footing, mv.arc.tread = max(mv.arc.footing, fall.footing), max(mv.arc.tread, fall.tread)
	mv.arc.touches = mv.arc.touches || mv.caught
	return mv.arc.clamp(mv.view.level, shape, mv.rule, to, tick)
}

// limitWalls returns how far toward a point the solids let the head go. What it slides up lifts it no faster than it may rise.
func (mv *move) limitWalls(to r3.Vec) (r3.Vec, excess) {
	shape, from := mv.terms.limit.shape, mv.ledger.Head
	end, over := shape.confine(mv.view.level, from, to, mv.excuse.disturbed)
	most := max(mv.earned().up, to.Y-from.Y)
	if rise := end.Y - from.Y; rise > most+grid {
		end, _ = shape.confine(mv.view.level, from, r3.Add(from, r3.Scale(most/rise, r3.Sub(to, from))), true)
	}
	if end.Y-from.Y > most+grid {
		end = from
	}
	return end, over
}

// blame notes the gap that gravity and walls have left between the head and the owner, and decides whose fault it is.
func (mv *move) blame(target, allowed r3.Vec, gravity, wall excess) {
	gap := r3.Sub(target, allowed)
	mv.ledger.gap = gap
	over := gravity
	if wall.rule != "" && (gravity.rule == "" || geom.Horizontal(gap) > math.Abs(gravity.claimed-gravity.allowed)) {
		over = wall
	}
	if over.rule != "" && !mv.excuse.disturbed && geom.Length(gap) > slack {
		mv.refuseWay(over, false, mv.ledger.Head, mv.claim.Position, allowed)
		mv.faults, mv.resets = mv.faults+1, true
	}
	// An owner who never applied a correction would be excused for ever.
	if ignored := mv.ledger.ignoredFor(mv.entry.Acked, mv.delta); ignored > maxEase {
		mv.refuse(excess{rule: "no-ack", claimed: ignored.Seconds(), allowed: maxEase.Seconds()}, false)
		mv.faults, mv.resets = mv.faults+1, true
	}
}

// commit makes the move's outcome the head.
func (mv *move) commit(outcome components.Transform) {
	outcome = outcome.Filled()
	if mv.entry.Step != mv.stride.step && mv.room.Seat.Grace > 0 { // with no grace, the head may go where the Transform never does
		mv.room.Passed(mv.entity, mv.room.Frame.Out(mv.ledger.Head))
	}
	mv.stride.extend(mv.entry.Step, mv.delta, r3.Sub(outcome.Position, mv.ledger.Head), mv.pose.rotation)
	mv.ledger.commit(mv.claim.Position, outcome.Position)
	mv.ledger.due |= mv.pose.commit(mv.claim, outcome)
}

// finish brings a body's flight up to date with the committed move.
func (mv *move) finish() {
	if mv.view.level != nil && !mv.ledger.resetDue {
		if mv.delta > 0 {
			mv.flight.fly(mv.rule, &mv.arc, mv.ledger.Head.Y, mv.climb > 0)
		}
		if mv.lent.up > 0 { // a step taken at once is no speed to go on with
			mv.flight.rise = min(mv.flight.rise, mv.rule.up)
		}
		if mv.rule.gravity > 0 && mv.ledger.Head.Y > mv.arc.ceiling+risingReach { // time spent wedged above the arc pays nothing off
			mv.hang.debt += mv.delta
		}
		reach := mv.flight.reach()
		if mv.climb > risingReach {
			reach = risingReach
		}
		stood, height := mv.flight.grounded, mv.ledger.Head.Y
		if found, ok := mv.probe(mv.view, reach); ok && mv.delta > 0 && !mv.dropping(found, stood) {
			if mv.caught || !stood && found.gap > grid/4 { // the controller may only be passing it, and falling still
				found.firm = false
			}
			mv.flight.land(found, mv.climb/mv.arc.dt, mv.rule.gravity*min(mv.delta, mv.room.Seat.Delta).Seconds())
		}
		if mv.room.Frame.Side() {
			mv.coyote.pass(mv.delta, mv.room.Seat.Delta, mv.flight.grounded, height)
		}
	}
	if mv.resets {
		mv.resetAtFault()
	}
}
