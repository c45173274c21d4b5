package wire

import (
	"bytes"
	"math"
	"math/bits"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/geom"
)

// These two stand where an op's kind would. They are other ways to write ops, and no Op has their kind.
const (
	keepByte = 10   // a long move or input that later packs are predicted from
	packBit  = 0x80 // the first bit of a pack
)

// Each item of a pack starts with this many zeros, and a one.
const (
	itemNextLane = iota
	itemStep
	itemAck
	itemEnd
	itemLane
	itemSteps
)

// These bound what a connection can make its reader hold: about 140 KiB.
const (
	laneBits    = 6
	maxLanes    = 1 << laneBits
	maxChannels = 64
)

// The flag of a move that carries each of its channels: x, y and z, the rotation's x, y, z and w, and progress.
// A flat move has only x and y, the rotation's z and w, and progress.
var (
	channelFlags     = []uint8{HasPosition, HasPosition, HasPosition, HasRotation, HasRotation, HasRotation, HasRotation, HasProgress}
	flatChannelFlags = []uint8{HasPosition, HasPosition, HasRotation, HasRotation, HasProgress}
)

// channels returns the flag that carries each of a move's channels.
func (op *Op) channels() []uint8 {
	if op.Has&Flat != 0 {
		return flatChannelFlags
	}
	return channelFlags
}

const (
	// narrowRange is how far from the origin, in metres, single precision is enough for a position.
	narrowRange = 1024
	// maxGridBits bounds each byte of a move's format.
	maxGridBits = 30
	// ackUnit is what a packed ack's time is rounded to.
	ackUnit = time.Millisecond
)

// Width returns Wide if a position is too far out for single precision, and otherwise 0.
func Width(position r3.Vec) uint8 {
	if geom.Within(position, narrowRange) {
		return 0
	}
	return Wide
}

// TickStep returns the length of a client's step: a tick, rounded up to a microsecond.
func TickStep(tickRate int) time.Duration {
	return time.Duration((1e6+tickRate-1)/tickRate) * time.Microsecond
}

// A channel predicts one number from its last two values. Both ends run it alike.
// Its counts are whole, and are doubles because JavaScript's are.
type channel struct {
	value    float64 // in units. A reader holds what it last decoded, and a packer what it was last given.
	count    float64 // the value, as packed
	velocity float64
	size     uint8 // four times a running mean of the codes' best orders
	moving   bool  // the lane's last item had a residual for it
}

func (c *channel) order() int { return int(c.size / 4) }

// residual returns how far a count is from the prediction.
func (c *channel) residual(count float64) float64 { return count - (c.count + c.velocity) }

// advance takes a residual in zigzag form.
func (c *channel) advance(zigzag uint64) {
	c.velocity += float64(int64(zigzag>>1) ^ -int64(zigzag&1))
	c.count += c.velocity
	c.size = c.size/2 + 2*uint8(bits.Len64(zigzag/2))
}

func zigzag(residual float64) uint64 {
	n := int64(residual)
	return uint64(n<<1 ^ n>>63)
}

// nearest rounds halves up, as both languages can.
func nearest(v float64) float64 { return math.Floor(v + 0.5) }

// A lane is what a connection remembers of one entity's moves or inputs.
type lane struct {
	op       Op // of the last: the kind, entity and epoch, an input's number, and whether a move is Flat
	format   []byte
	channels []channel
}

// continues reports whether an op is of the series that the lane holds.
func (l *lane) continues(op *Op, format []byte) bool {
	return l.op.Kind == op.Kind && l.op.Entity == op.Entity && l.op.Epoch == op.Epoch && l.op.Has == op.Has&Flat && bytes.Equal(l.format, format)
}

// keep starts predicting from an op, whose channels have values.
func (l *lane) keep(op *Op, format []byte, values []float64) {
	if !l.continues(op, format) {
		l.format = append(l.format[:0], format...)
		l.channels = append(l.channels[:0], make([]channel, len(values))...)
	}
	l.op = Op{Kind: op.Kind, Has: op.Has & Flat, Entity: op.Entity, Epoch: op.Epoch, Number: op.Number}
	for i, value := range values {
		c := &l.channels[i]
		c.velocity, c.moving = 0, false
		if op.carries(i) {
			// A long op may round a value to single precision, so the count starts from there at both ends.
			*c = channel{value: value, count: nearest(float64(float32(value)))}
		}
	}
}

// carries reports whether a move or input has a value for a channel.
func (op *Op) carries(channel int) bool {
	return op.Kind == OpInput || op.Has&op.channels()[channel] != 0
}

// appendValues appends a move's or input's channels, in units. It fails r if the format does not suit the op.
func (op *Op) appendValues(values []float64, format []byte, r *Reader) []float64 {
	if op.Kind == OpInput {
		return appendInputValues(values, op.Data, format, r)
	}
	if len(format) != 2 || max(format[0], format[1]) > maxGridBits {
		r.Failf("a move's format must be two bytes of up to %d", maxGridBits)
		return values
	}
	p, q := r3.Scale(float64(int(1)<<format[0]), op.Position), quat.Scale(float64(int(1)<<format[1]), op.Rotation)
	if op.Has&Flat != 0 {
		return append(values, p.X, p.Y, q.Kmag, q.Real, float64(op.Number))
	}
	return append(values, p.X, p.Y, p.Z, q.Imag, q.Jmag, q.Kmag, q.Real, float64(op.Number))
}

// fillMove gives a move the parts that have a moving channel.
func (l *lane) fillMove(op *Op, r *Reader) {
	for i, c := range l.channels {
		if c.moving {
			op.Has |= op.channels()[i]
		}
	}
	var p r3.Vec
	var q quat.Number
	c := l.channels
	if op.Has&Flat != 0 {
		p, q = r3.Vec{X: c[0].value, Y: c[1].value}, quat.Number{Kmag: c[2].value, Real: c[3].value}
	} else {
		p, q = r3.Vec{X: c[0].value, Y: c[1].value, Z: c[2].value}, quat.Number{Imag: c[3].value, Jmag: c[4].value, Kmag: c[5].value, Real: c[6].value}
	}
	op.Number = 0
	if op.Has&HasPosition != 0 {
		op.Position = r3.Scale(1/float64(int(1)<<l.format[0]), p)
		op.Has |= Width(op.Position)
	}
	if op.Has&HasRotation != 0 {
		op.Rotation = quat.Scale(1/float64(int(1)<<l.format[1]), q)
	}
	if op.Has&HasProgress != 0 {
		op.Number = whole(r, c[len(c)-1].value, maxSafeInteger, "progress")
	}
}

// whole returns a channel's value as an integer, and fails r unless it is from 0 to a limit.
func whole(r *Reader, value, limit float64, what string) uint64 {
	if value >= 0 && value <= limit {
		return uint64(value)
	}
	r.Failf("a packed %s of %.0f is out of range", what, value)
	return 0
}
