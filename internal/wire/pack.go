package wire

import (
	"math"
	"slices"
	"time"
)

const (
	// maxCount keeps counts and residuals within what a code holds.
	maxCount = 1 << 48
	// staleAfter is how many steps that move something a lane must sit out before another entity may take it.
	staleAfter = 64
	// keepOverhead is the most that a keep or a pack adds to a long op, besides the format.
	keepOverhead = 6
)

// A Packer writes one connection's updates, in the forms that an OpReader reads.
// Every update that it returns must reach that reader, in order.
type Packer struct {
	step        time.Duration
	lanes       []packedLane
	tick, delay channel
	steps       int
	grid        grid

	update bitWriter
	packed bool // a pack is open
	start  int  // where that pack begins
	cursor int
	long   int // the update's size if its ops were all long

	// Of the op being added.
	encoded  []byte
	values   []float64
	codes    []uint64
	mask     uint64 // the channels that changed, the last in the lowest bit
	maskBits int    // 0 if they are those of the lane's last item
}

type packedLane struct {
	lane
	known  uint8 // the parts of a move that a keep has carried
	usedAt int   // in the packer's steps
}

// A Sample is a move or an input, with how to pack it.
type Sample struct {
	Op
	Format []byte // from MoveFormat or RoundInput
	// Exact asks that a move not be rounded, as when it repeats what the server said.
	Exact bool
}

// NewPacker returns the packer for a new connection to a room.
func NewPacker(tickRate int) Packer {
	return Packer{step: TickStep(tickRate), grid: grid{spare: maxSpare}}
}

// Len returns the size of the update so far: as it is or in long ops, whichever is more.
func (p *Packer) Len() int { return max(len(p.update.bytes), p.long) }

// Size returns the most that samples can add to an update.
func (p *Packer) Size(samples []Sample) (size int) {
	for i := range samples {
		p.encoded = samples[i].Append(p.encoded[:0])
		size += len(p.encoded) + len(samples[i].Format) + keepOverhead
	}
	return size
}

// Take ends the update and returns it. It lasts until the next op is added.
func (p *Packer) Take() []byte {
	p.endPack()
	update := p.update.bytes
	p.update.bytes, p.long = update[:0], 0
	return update
}

// Long adds an op as it is.
func (p *Packer) Long(op *Op) { p.raw(p.measure(op)...) }

// Ack adds an ack, whose time is rounded to a millisecond.
func (p *Packer) Ack(tick uint64, delay time.Duration) {
	p.measure(&Op{Kind: OpAck, Number: tick, Time: delay})
	p.item(itemAck)
	p.residual(&p.tick, zigzag(p.tick.residual(float64(tick))))
	p.residual(&p.delay, zigzag(p.delay.residual(nearest(float64(delay)/float64(ackUnit)))))
	p.delay.velocity = 0
}

// Idle adds a step in which nothing moved.
func (p *Packer) Idle(length time.Duration) {
	p.grid.advance(length)
	op := Op{Kind: OpStep, Time: length}
	if length < 0 || length%p.step != 0 {
		p.Long(&op)
		return
	}
	p.measure(&op)
	p.item(itemSteps)
	p.update.code(uint64(length/p.step), 0)
	p.cursor = 0
}

// Step adds a step of one tick, and the moves and inputs that cover it.
func (p *Packer) Step(samples []Sample) {
	p.measure(&Op{Kind: OpStep, Time: p.step})
	p.item(itemStep)
	p.cursor = 0
	p.steps++
	p.Add(samples)
	p.grid.advance(p.step)
}

// Add adds samples with no step, which only inputs for sets can do without.
func (p *Packer) Add(samples []Sample) {
	for i := range samples {
		p.sample(&samples[i])
	}
}

func (p *Packer) sample(s *Sample) {
	long := p.measure(&s.Op)
	var check Reader
	p.values = s.appendValues(p.values[:0], s.Format, &check)
	index := -1
	if check.Err() == nil {
		index = p.laneFor(s)
	}
	if index < 0 {
		p.raw(long...)
		return
	}
	l := &p.lanes[index]
	l.usedAt = p.steps
	if l.predicts(s) && p.plan(l, s) <= 8*len(long) {
		p.pack(index, s)
		return
	}
	if !l.continues(&s.Op, s.Format) {
		l.known = 0
	}
	l.known |= s.Has & (HasPosition | HasRotation | HasProgress)
	l.keep(&s.Op, s.Format, p.values)
	p.raw(keepByte, byte(index), byte(len(s.Format)))
	p.grid.bytes += len(long)
	p.raw(s.Format...)
	p.raw(long...)
}

// laneFor returns the lane for a sample's entity, or -1 if all are in use.
func (p *Packer) laneFor(s *Sample) int {
	for i := range p.lanes {
		if p.lanes[i].op.Entity == s.Entity {
			return i
		}
	}
	if len(p.lanes) < maxLanes {
		p.lanes = append(p.lanes, packedLane{})
		return len(p.lanes) - 1
	}
	return slices.IndexFunc(p.lanes, func(l packedLane) bool { return p.steps-l.usedAt > staleAfter })
}

// predicts reports whether a pack could say all that a sample does.
func (l *packedLane) predicts(s *Sample) bool {
	if s.Exact || !l.continues(&s.Op, s.Format) {
		return false
	}
	if s.Kind == OpInput {
		return s.Number == l.op.Number+1
	}
	return s.Has&^(l.known|Wide|Flat) == 0
}

// plan works out the residuals of the channels that changed, and returns how many bits they take with their mask.
func (p *Packer) plan(l *packedLane, s *Sample) (size int) {
	p.codes = p.codes[:0]
	p.mask, p.maskBits = 0, 0
	for i, value := range p.values {
		c := &l.channels[i]
		changed := s.carries(i) && value != c.value
		if changed != c.moving {
			p.maskBits = len(l.channels)
		}
		p.mask <<= 1
		if !changed {
			continue
		}
		p.mask++
		count := nearest(value)
		if s.Kind == OpMove && s.channels()[i] == HasPosition {
			// A position is rounded toward the last one, so it never passes a floor or a bound that the entity stopped at.
			count = min(max(c.count, math.Floor(value)), math.Ceil(value))
		}
		residual := c.residual(count)
		if !(math.Abs(count)+math.Abs(residual) < maxCount) {
			return math.MaxInt
		}
		p.codes = append(p.codes, zigzag(residual))
		size += codeLength(zigzag(residual), c.order())
	}
	return 1 + p.maskBits + size
}

// pack writes the item that plan worked out.
func (p *Packer) pack(index int, s *Sample) {
	l := &p.lanes[index]
	p.beginPack()
	if index == p.cursor {
		p.item(itemNextLane)
	} else {
		p.item(itemLane)
		p.update.write(uint64(index), laneBits)
	}
	p.cursor, l.op.Number = index+1, s.Number

	p.update.write(uint64(min(p.maskBits, 1)), 1)
	p.update.write(p.mask, p.maskBits)

	codes := p.codes
	for i := range l.channels {
		c := &l.channels[i]
		c.moving = p.mask>>(len(l.channels)-1-i)&1 == 1
		if !c.moving {
			c.velocity = 0
			continue
		}
		p.residual(c, codes[0])
		c.value, codes = p.values[i], codes[1:]
	}
}

func (p *Packer) residual(c *channel, zigzag uint64) {
	p.update.code(zigzag, c.order())
	c.advance(zigzag)
}

// measure counts an op toward Len, and returns its long form.
func (p *Packer) measure(op *Op) []byte {
	p.encoded = op.Append(p.encoded[:0])
	p.long += len(p.encoded)
	return p.encoded
}

func (p *Packer) raw(bytes ...byte) {
	p.endPack()
	p.update.bytes = append(p.update.bytes, bytes...)
}

func (p *Packer) item(zeros int) {
	p.beginPack()
	p.update.write(1, zeros+1)
}

func (p *Packer) beginPack() {
	if !p.packed {
		p.packed, p.start, p.cursor = true, len(p.update.bytes), 0
		p.update.write(1, 1)
	}
}

func (p *Packer) endPack() {
	if p.packed {
		p.item(itemEnd)
		p.packed, p.update.free = false, 0
		p.grid.bytes += len(p.update.bytes) - p.start
	}
}
