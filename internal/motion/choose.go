package motion

// These steer the sender's choice of events. They are no part of the format.
const (
	// straightness is the largest change of velocity, in units a sync, that still counts as gliding.
	straightness = 12
	// calmPeriod is how often, in syncs, a sender looks for values that only tremble, and halts them.
	calmPeriod = 32
	// A glide or a halt that lasts fewer than worthwhile syncs was a mistake, as happens when the input is coarsely
	// rounded. Each adds to a doubt, which falls by 1 each calmPeriod. Above maxDoubt the sender holds back.
	worthwhile   = 5
	mistakeDoubt = 4
	maxDoubt     = 6
)

// trail is what a sender remembers of the truth: x, y, z, qx, qy, qz and qw, in units, cut to 32 bits.
type trail struct {
	recent [2][8]int32 // the last two syncs, in turns
	syncs  uint8
	still  [8]uint8 // syncs without change, while the axis is moving
	// Doubts that a straight stretch is a glide, and that a pause is a halt.
	glideDoubt, haltDoubt [8]uint8
	anchor                [8]int32 // at the last look for calm
}

func (tr *trail) last() *[8]int32   { return &tr.recent[tr.syncs&1] }
func (tr *trail) before() *[8]int32 { return &tr.recent[^tr.syncs&1] }

// review ends a calmPeriod.
func (tr *trail) review(truth *[8]int32) {
	tr.anchor = *truth
	for i := range truth {
		tr.glideDoubt[i] -= min(tr.glideDoubt[i], 1)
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
	if a.mode > nudge && a.quiet < worthwhile {
		doubt := &tr.glideDoubt[component]
		if a.mode == halt {
			doubt = &tr.haltDoubt[component]
		}
		*doubt = min(*doubt+mistakeDoubt, 4*maxDoubt)
	}
	e := event{kind: nudge, residual: steps(miss)}
	velocity := int32(truth) - tr.last()[component]
	if t.straight(component, velocity) && tr.glideDoubt[component] <= maxDoubt && a.moving() && abs(e.residual) < 1<<16 {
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
