package wire

import "time"

// An OpReader decodes one connection's ops, long or packed. It must be given all of the
// connection's updates, in order, though it may pause between any two ops.
//
// Only keeps and packs change what it remembers, so long ops may come anywhere between them.
// A byte holds at most four ops, each of at most maxChannels numbers.
type OpReader struct {
	step        time.Duration
	lanes       []lane
	tick, delay channel // of packed acks

	// Within a pack.
	packed bool
	bits   bitReader
	item   int // the next one, whose start has been read
	cursor int // the lane that itemNextLane means

	values []float64
	input  []byte
}

// NewOpReader returns the reader for a new connection to a room.
func NewOpReader(tickRate int) OpReader { return OpReader{step: TickStep(tickRate)} }

// Read decodes the next op. Its Data lasts until the next Read, or the end of
// the message if that is sooner. Once r has failed, the OpReader is of no further use.
func (o *OpReader) Read(r *Reader, op *Op) {
	switch {
	case o.packed:
		o.readItem(r, op)
	case r.More() && r.rest[0]&packBit != 0:
		o.bits.read(r, 1)
		o.packed, o.cursor, o.item = true, 0, o.bits.zeros(r, itemSteps)
		o.readItem(r, op)
	case r.More() && r.rest[0] == keepByte:
		o.readKeep(r, op)
	default:
		op.Read(r)
	}
}

func (o *OpReader) readKeep(r *Reader, op *Op) {
	r.Byte()
	index, format := int(r.Byte()), r.Bytes()
	op.Read(r)
	switch {
	case op.Kind != OpMove && op.Kind != OpInput:
		r.Failf("a keep holds op %d, which is not a move or an input", op.Kind)
	case index >= maxLanes:
		r.Failf("a keep names lane %d, and there are %d", index, maxLanes)
	default:
		o.values = op.appendValues(o.values[:0], format, r)
	}
	if r.Err() != nil {
		return
	}
	for len(o.lanes) <= index {
		o.lanes = append(o.lanes, lane{})
	}
	o.lanes[index].keep(op, format, o.values)
}

func (o *OpReader) readItem(r *Reader, op *Op) {
	switch o.item {
	case itemStep:
		*op, o.cursor = Op{Kind: OpStep, Time: o.step}, 0
	case itemSteps:
		steps := min(int64(o.bits.code(r, 0)), maxMicros/o.step.Microseconds())
		*op, o.cursor = Op{Kind: OpStep, Time: time.Duration(steps) * o.step}, 0
	case itemAck:
		o.readAck(r, op)
	case itemLane:
		o.cursor = int(o.bits.read(r, laneBits))
		o.readLane(r, op)
	case itemNextLane:
		o.readLane(r, op)
	case itemEnd:
		r.Failf("a pack is empty")
	default:
		r.Failf("a pack has an unknown item")
	}

	// Looking ahead leaves r with more to read exactly if there is another op.
	o.item = o.bits.zeros(r, itemSteps)
	if o.item == itemEnd {
		o.packed = false
		o.bits.align(r)
	} else if !r.More() {
		r.Fail(ErrShort)
	}
}

func (o *OpReader) readAck(r *Reader, op *Op) {
	o.tick.advance(o.bits.code(r, o.tick.order()))
	o.delay.advance(o.bits.code(r, o.delay.order()))
	o.delay.velocity = 0
	const most = float64(maxMicros / int64(ackUnit/time.Microsecond))
	delay := time.Duration(min(max(o.delay.count, -most), most)) * ackUnit
	*op = Op{Kind: OpAck, Number: whole(r, o.tick.count, maxSafeInteger, "tick"), Time: delay}
}

func (o *OpReader) readLane(r *Reader, op *Op) {
	if o.cursor >= len(o.lanes) || o.lanes[o.cursor].op.Kind == 0 {
		r.Failf("a pack names lane %d, which no keep has opened", o.cursor)
		return
	}
	l := &o.lanes[o.cursor]
	o.cursor++
	if o.bits.read(r, 1) == 1 {
		for i := range l.channels {
			l.channels[i].moving = o.bits.read(r, 1) == 1
		}
	}
	for i := range l.channels {
		c := &l.channels[i]
		if !c.moving {
			c.velocity = 0
			continue
		}
		c.advance(o.bits.code(r, c.order()))
		c.value = c.count
	}

	l.op.Number++
	*op = l.op
	if op.Kind == OpMove {
		l.fillMove(op, r)
		return
	}
	o.input = l.appendInput(o.input[:0], r)
	op.Data = o.input
}
