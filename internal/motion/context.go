package motion

// A stir is what the axes coded so far in this sync say about the next one.
const (
	stirFirst = iota
	stirQuiet
	stirNudge
	stirJolt
	stirGlide
	stirHalt
	stirRotation     // the first axis of rotation
	stirRotationJolt // the same, after a jolt or a halt in position
	stirs
)

// Rows of contexts for a number's bit length. Rows below lengthAfterJolt are chosen by an axis's history.
const (
	lengthAfterJolt = 9 + iota
	lengthVelocity
	lengthFourth
	lengthPlace
	lengthRows

	lengthColumns = 7
	// maxLength is the longest number in a chunk, in bits.
	maxLength = 40
)

// Where each decision's contexts start in odds.
const (
	onWake     = 0
	onTeleport = onWake + 1
	onEvent    = onTeleport + 1
	onHalt     = onEvent + 20*stirs
	onGlide    = onHalt + 4*3
	onFlip     = onGlide + 5*3
	onSlowing  = onFlip + 18
	onFourth   = onSlowing + 1
	onLength   = onFourth + 3
	contexts   = onLength + lengthRows*lengthColumns
)

func (h *history) eventContext(stir int) int {
	age := h.age()
	var row int
	switch {
	case h.mode == nudge:
		row = min(max(int(h.size)-3*age+16, 0)/6, 12)
	case h.mode == glide:
		row = 13 + age/5
	case h.quiet == maxQuiet:
		row = 19
	default:
		row = 15 + (age+2)/3
	}
	return onEvent + row*stirs + stir
}

func (h *history) haltContext(stir int) int {
	row := 3
	if h.mode == nudge {
		row = min(int(h.sinceJolt), 1) + min(int(h.quiet), 1)
	}
	return onHalt + 3*row + echo(stir, stirHalt)
}

func (h *history) glideContext(stir int) int {
	row := 4
	if h.mode == nudge {
		row = int(h.sinceJolt)
	}
	return onGlide + 3*row + echo(stir, stirGlide)
}

// echo is 2 if the last event was of the given stir, 1 if it was of another, and 0 if there was none.
func echo(stir, same int) int {
	switch {
	case stir == same:
		return 2
	case stir >= stirNudge && stir <= stirHalt:
		return 1
	}
	return 0
}

func (h *history) flipContext() int {
	switch {
	case h.mode != nudge:
		return onFlip + 16 + int(h.mode-glide)
	case h.sinceJolt == 0 && h.quiet < 3:
		return onFlip + 15
	}
	return onFlip + 3*min((h.age()+1)/2, 4) + int(h.mood)/11
}

// lengthContext is the row and the expected bit length of a residual. jolt is the length of this sync's last jolt.
func (h *history) lengthContext(jolt int) (row, expected int) {
	expected = 1
	if h.mode == nudge && h.quiet < 3 {
		expected = max(int(h.size)-8, 16) >> 4
	}
	switch {
	case jolt > expected:
		return lengthAfterJolt, jolt
	case h.mode != nudge:
		return 7 + int(h.mode-glide), 1
	case expected > 1:
		return 2 + min(expected, 4), expected
	case h.quiet >= 3:
		return 0, 1
	}
	return 1 + min(max(int(h.size)-16, 0)>>3, 2), 1
}

// velocityLength is the expected bit length of a glide's change of velocity.
func (h *history) velocityLength(length int) int { return min(length, 16) + 7 - h.age()*2/3 }

// neighbours carries what one axis says about the next, within one sync.
type neighbours struct {
	stir, jolt int
	turned     int // 1 after a nudge or a glide in rotation, 2 after a jolt there
}

func (n *neighbours) enterRotation() {
	if n.stir == stirJolt || n.stir == stirHalt {
		n.stir = stirRotationJolt
	} else {
		n.stir = stirRotation
	}
	n.jolt, n.turned = 0, 0
}

func (n *neighbours) passQuiet(h *history) {
	if (n.stir == stirFirst || n.stir >= stirRotation) && (h.mode != halt || h.quiet < maxQuiet) {
		n.stir = stirQuiet
	}
}

func (n *neighbours) pass(h *history, kind uint8, length int) {
	n.turned = max(n.turned, 1)
	switch {
	case kind == glide:
		n.stir = stirGlide
	case h.isJolt(length):
		n.stir, n.jolt, n.turned = stirJolt, length, 2
	case n.stir != stirJolt:
		n.stir = stirNudge
	}
}

// chances holds, for each context, the chance of a 1 out of 4,096.
var chances = func() (c [contexts]uint16) {
	for i, level := range odds {
		c[i] = chance(int(level))
	}
	return c
}()

const evenOdds = 44

// chance expands a level, 0 to 88, that is logarithmic at both ends.
func chance(level int) uint16 {
	if level > evenOdds {
		return 4096 - chance(2*evenOdds-level)
	}
	return uint16((4 + level&3) << (level >> 2) >> 2)
}
