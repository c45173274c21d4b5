package seat

import (
	"iter"
	"slices"

	"github.com/umpire/umpire/internal/wire"
)

const (
	// maxTape bounds, in bytes, what waits out one seat's delay. A tape that reaches it takes no more syncs until a quarter has played.
	maxTape = 16 << 20
	// frameCost is about how many bytes a frame takes besides its contents.
	frameCost = 64
)

// A tape is the syncs that wait out a delay, oldest first.
type tape struct {
	frames []frame
	bytes  int
	full   bool
	next   []byte // the items of the frame that is being made
	gap    bool   // events were dropped from that one
}

// A frame is one sync as it was made: its replicated part, and then its items.
type frame struct {
	tick  uint64
	early uint16
	gap   bool
	state int // bytes at the start of data
	data  []byte
}

// An item is one of a frame's records that are for this client alone.
type item struct {
	kind itemKind
	// epoch counts the seat's connections, or for a reply its callers. The item means nothing to a later one.
	epoch  uint64
	record []byte
}

type itemKind uint8

const (
	itemEvent itemKind = iota
	itemFleeting
	itemReply
	itemSet // a set's frame, which any connection can read
	itemOwn // of what the client controls or has written
)

func (t *tape) add(i item) {
	t.next = wire.AppendBytes(wire.AppendUint(append(t.next, byte(i.kind)), i.epoch), i.record)
}

// record ends the frame that is being made.
func (t *tape) record(tick uint64, early uint16, state []byte) {
	f := frame{tick: tick, early: early, gap: t.gap, state: len(state), data: slices.Concat(state, t.next)}
	t.frames, t.next, t.gap = append(t.frames, f), emptied(t.next), false
	t.bytes += cap(f.data) + frameCost
	t.full = t.bytes > maxTape
}

// take removes the oldest frame.
func (t *tape) take() frame {
	f := t.frames[0]
	t.frames[0] = frame{}
	t.frames = t.frames[1:]
	t.bytes -= cap(f.data) + frameCost
	t.full = t.full && t.bytes > maxTape*3/4
	return f
}

func (f *frame) items() iter.Seq[item] {
	return func(yield func(item) bool) {
		r := wire.NewReader(f.data[f.state:])
		for r.More() {
			if !yield(item{itemKind(r.Byte()), r.Uint(), r.Bytes()}) {
				return
			}
		}
	}
}

// decode reads an event or a reply.
func (i item) decode() *wire.Private {
	var record wire.Private
	r := wire.NewReader(i.record[1:])
	record.Read(wire.Tag(i.record[0]), &r)
	return &record
}
