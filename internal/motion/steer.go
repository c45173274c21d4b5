package motion

// Characters and vehicles go where they face, or at a fixed angle to that. A steered track
// therefore turns its horizontal velocity by as much as its rotation turns about the vertical.

// turnUnits is how many make a radian, which is also the most that one sync's turn counts for.
const turnUnits = 1 << 20

// facing sets the estimate of x, y, z and w.
func (t *Track) facing(q *[4]int64) {
	q[t.order[0]&3], q[t.order[1]&3], q[t.order[2]&3], q[t.order[3]&3] = t.axes[3].value, t.axes[4].value, t.axes[5].value, t.derived
}

// switchSteering drops the horizontal acceleration, which was learned for the other way of predicting.
func (t *Track) switchSteering() {
	t.steered, t.turned = !t.steered, 0
	t.axes[0].acceleration, t.axes[2].acceleration = 0, 0
}

// steer sets the pulls on x and z, once rotation has advanced from where it was before.
func (t *Track) steer(before *[4]int64, pulls *[6]int32) {
	var now [4]int64
	t.facing(&now)
	turned := int32(round(clamp(yaw(before, &now)*t.perOne2, -1, 1) * turnUnits))
	// A turn is spread over its sync, so some of it shows only in the next one's displacement.
	angle := float64(3*int64(turned)+int64(t.turned)) / (4 * turnUnits)
	t.turned = turned

	x, z := &t.axes[0], &t.axes[2]
	vx, vz, shrink := float64(x.velocity), float64(z.velocity), angle*angle/2
	if x.moving() {
		pulls[0] = int32(round(float64(shrink*vx) - float64(angle*vz)))
	}
	if z.moving() {
		pulls[2] = int32(round(float64(shrink*vz) + float64(angle*vx)))
	}
}

// yaw is the turn about the vertical from one quaternion to another, in radians if small, times one².
func yaw(from, to *[4]int64) float64 {
	return 2 * (product(to[1], from[3]) - product(to[3], from[1]) + product(to[0], from[2]) - product(to[2], from[0]))
}

// product rounds by itself, as square does.
func product(a, b int64) float64 { return float64(float64(a) * float64(b)) }

// These decide when a sender switches steering. They are no part of the format.
const (
	votePeriod = 2 // syncs
	// It takes a majority to switch, and the count stops at maxVotes either way.
	majority, maxVotes = 4, 12
	// minBend is the least change of velocity, in units a sync, that is worth a vote.
	minBend = step / 16
)

// steers reports whether a track should be steered, given whether it is.
func (tr *trail) steers(steered bool) bool {
	return tr.votes >= majority || steered && tr.votes > -majority
}

// vote compares how the true velocity changed with how steering would have changed it.
func (tr *trail) vote(truth *[8]int64, perOne2 float64) {
	last, before := tr.last(), tr.before()
	angle := perOne2 * yaw(&[4]int64{int64(last[3]), int64(last[4]), int64(last[5]), int64(last[6])}, (*[4]int64)(truth[3:]))
	vx, vz := last[0]-before[0], last[2]-before[2]
	ax, az := float64(int32(truth[0])-last[0]-vx), float64(int32(truth[2])-last[2]-vz)
	bx, bz := float64(angle*float64(vz)), float64(-angle*float64(vx))
	without, with := norm2(ax, az), norm2(ax-bx, az-bz)
	switch {
	case norm2(bx, bz) < minBend*minBend:
	case with < without/4:
		tr.votes = min(tr.votes+1, maxVotes)
	case without < with/2:
		tr.votes = max(tr.votes-1, -maxVotes)
	}
}

func norm2(x, z float64) float64 { return float64(x*x) + float64(z*z) }
