package motion

// A stir is what the axes coded so far in this sync say about the next one.
const (
	stirFirst = iota
	stirQuiet
	stirNudge
	stirJolt
	stirGlide
	stirHalt
	stirPosition     // the first axis of position
	stirPositionJolt // the same, after a jolt or a halt in rotation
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
	// placeLength is the expected length of a teleport's coordinate.
	placeLength = 13
	// maxDistance is how far from the expected length one is counted out, before it is given in 6 plain bits.
	maxDistance = 4
)

// Where each decision's contexts start in odds.
const (
	onRare     = 0
	onTeleport = onRare + 4
	onEvent    = onTeleport + 1
	onHalt     = onEvent + 21*stirs
	onGlide    = onHalt + 4*3
	onFlip     = onGlide + 5*3
	onSlowing  = onFlip + 19
	onFourth   = onSlowing + 1
	onLength   = onFourth + 3
	onSteer    = onLength + lengthRows*lengthColumns
	contexts   = onSteer + 1
)

// rareContext is that of a track's first decision: whether it teleports, switches its steering or anything dormant wakes.
func rareContext(live uint8) int {
	switch {
	case live == 0:
		return onRare
	case live == allAxes:
		return onRare + 1
	case live&^rotationAxes == 0:
		return onRare + 2
	}
	return onRare + 3
}

// eventContext looks up eventRow without a branch.
func (h *history) eventContext(stir int) int {
	return int(eventRows[(int(rowStarts[h.mode<<6|h.quiet])+int(h.size))&511]) + stir
}

var rowStarts, eventRows = func() (starts [256]uint16, rows [512]uint16) {
	for i := range starts {
		h := history{mode: uint8(i >> 6), quiet: uint8(i & maxQuiet)}
		starts[i] = uint16(300 + 10*int(h.mode) + h.age())
		sizes := 1
		if h.mode == nudge {
			starts[i], sizes = uint16(27-3*h.age()), 256
		}
		for size := range sizes {
			h.size = uint8(size)
			rows[int(starts[i])+size] = uint16(onEvent + h.eventRow()*stirs)
		}
	}
	return starts, rows
}()

func (h *history) eventRow() int {
	switch h.mode {
	case nudge:
		return min(max(int(h.size)-3*h.age()+16, 0)/6, 13)
	case glide:
		return 14 + h.age()/4
	case halt:
		return 17 + min((h.age()+2)/3, 2)
	}
	return 20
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
		return onFlip + 16 + int(h.mode+1)/2
	case h.sinceJolt == 0 && h.quiet < 3:
		return onFlip + 15
	}
	return onFlip + 3*min((h.age()+1)/2, 4) + int(h.mood+16)/11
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
	case h.mode == glide:
		return 7, 1
	case h.mode != nudge:
		return 8, 1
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
	stir     int
	jolt     int   // the bit length of the last jolt's residual
	kinds    uint8 // a bit for each kind of event so far
	position bool  // the fields above count from the first axis of position
}

// enterPosition comes between the axes of rotation and those of position.
func (n *neighbours) enterPosition() { *n = neighbours{stir: afterRotation[n.stir&7], position: true} }

var (
	afterQuiet    = [stirs]int{stirQuiet, stirQuiet, stirNudge, stirJolt, stirGlide, stirHalt, stirQuiet, stirQuiet}
	afterRotation = [stirs]int{stirPosition, stirPosition, stirPosition, stirPositionJolt, stirPosition, stirPositionJolt}
)

func (n *neighbours) fourthContext() int { return onFourth + min(int(n.kinds), 1) + min(n.jolt, 1) }

// pass comes after an event. length is its residual's.
func (n *neighbours) pass(h *history, kind uint8, length int) {
	n.kinds |= 1 << kind
	switch {
	case kind == halt:
		n.stir = stirHalt
	case kind == glide:
		n.stir = stirGlide
	case h.isJolt(length):
		n.stir, n.jolt = stirJolt, length
	case n.stir != stirJolt:
		n.stir = stirNudge
	}
}

// chances holds, for each context, the chance of a 0 out of 4,096.
var chances = func() (c [512]uint16) {
	for i, level := range odds {
		c[i] = 4096 - chance(int(level))
	}
	return c
}()

const evenOdds = 44

// chance, of a 1 out of 4,096, expands a level, 0 to 88, that is logarithmic at both ends.
func chance(level int) uint16 {
	if level > evenOdds {
		return 4096 - chance(2*evenOdds-level)
	}
	return uint16((4 + level&3) << (level >> 2) >> 2)
}
