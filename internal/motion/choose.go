package motion

// These steer the sender's choice of events. They are no part of the format.
const (
	// straightness is the largest change of velocity, in units a sync, that still counts as gliding.
	straightness = 12
	// calmPeriod is how often, in syncs, a sender looks for values that only tremble, and halts them.
	calmPeriod = 32
	// A glide must last glidePrice syncs to repay its bits. What it falls short is a debt, which longer ones pay off or
	// save against, and which falls by 1 each calmPeriod. Above maxDebt the sender holds back.
	glidePrice, maxDebt, maxSaved = 24, 36, 60
	// A halt that lasts fewer than worthwhile syncs was a mistake, as happens when the input is coarsely
	// rounded. Each adds to a doubt, which falls by 1 each calmPeriod. Above maxDoubt the sender holds back.
	worthwhile   = 5
	mistakeDoubt = 4
	maxDoubt     = 6
)

// trail is what a sender remembers of the truth: x, y, z, qx, qy, qz and qw, in units, cut to 32 bits.
type trail struct {
	recent    [2][8]int32 // the last two syncs, in turns
	syncs     uint8
	votes     int8     // for steering, less those against
	still     [8]uint8 // syncs without change, while the axis is moving
	glideDebt [8]int8  // in syncs
	haltDoubt [8]uint8
	anchor    [8]int32 // at the last look for calm
}

func (tr *trail) last() *[8]int32   { return &tr.recent[tr.syncs&1] }
func (tr *trail) before() *[8]int32 { return &tr.recent[^tr.syncs&1] }

// review ends a calmPeriod.
func (tr *trail) review(truth *[8]int32) {
	tr.anchor = *truth
	for i := range truth {
		tr.glideDebt[i] -= min(max(tr.glideDebt[i], 0), 1)
		tr.haltDoubt[i] -= min(tr.haltDoubt[i], 1)
	}
}

// stopped reports whether a moving axis should hold its output: the truth is still, or has only trembled for a while.
func (tr *trail) stopped(component int, truth int64, a *axis) bool {
	if beyond(truth - a.output()) {
		return false
	}
	now, last, before := int32(truth), tr.last()[component], tr.before()[component]
	if now != last {
		return a.offset == 0 && !beyond(int64(now-last)) && !beyond(int64(now-before)) && !beyond(int64(now-tr.anchor[component]))
	}
	if last != before {
		tr.still[component] = 0
	}
	tr.still[component]++
	return tr.haltDoubt[component] <= maxDoubt || tr.still[component] >= worthwhile || abs(int64(a.velocity)) > step
}

// choose picks the event for an axis whose prediction misses.
func (t *Track) choose(a *axis, component int, truth, miss int64, pull int32) event {
	tr := &t.trail
	switch {
	case a.mode == glide:
		tr.glideDebt[component] = max(tr.glideDebt[component]+glidePrice-int8(a.quiet), -maxSaved)
	case a.mode == halt && a.quiet < worthwhile:
		tr.haltDoubt[component] = min(tr.haltDoubt[component]+mistakeDoubt, 4*maxDoubt)
	}
	e := event{kind: nudge, residual: steps(miss)}
	velocity := int32(truth) - tr.last()[component]
	steered := t.steered && (component == 0 || component == 2) // so it would not coast exactly
	if !steered && tr.glideDebt[component] <= maxDebt && t.straight(component, velocity) && a.moving() && abs(e.residual) < 1<<16 {
		if change := int64(velocity - (a.velocity + a.acceleration - pull)); abs(change) < 1<<27 {
			e.kind, e.quarter = glide, uint8((miss-e.residual*step+2*grid)/grid)
			e.velocity = int32((change + velocityStep/2) >> 4)
		}
	}
	return e
}

// straight reports whether a component, now at the given velocity, moves as it would with no force or torque.
func (t *Track) straight(component int, velocity int32) bool {
	last, before := t.trail.last(), t.trail.before()
	change := int64(velocity - (last[component] - before[component]))
	if component >= 3 {
		var speed float64
		for i := 3; i < 7; i++ {
			speed += square(int64(last[i] - before[i]))
		}
		change += round(speed * t.perOne2 * float64(last[component]))
	}
	return abs(change) <= straightness
}
