package seat

import (
	"time"

	"github.com/umpire/umpire/internal/extrapolate"
	"github.com/umpire/umpire/internal/wire"
)

// A seat reads no further op while its timeline holds this much. The
// rest waits in the transport, which pushes back on the client.
const (
	maxEntries     = 4096
	maxQueuedBytes = 256 << 10
	// keptData is the largest payload buffer that a queue slot holds on to.
	keptData = 256
	// keptSlots is the largest ring that an empty queue holds on to.
	keptSlots = 512
)

// An Entry is a move, input, write, call or destroy, at its place on a timeline.
type Entry struct {
	wire.Op
	At          time.Duration // client time: the start of a move or input, the instant of anything else
	Delta       time.Duration // client time that a move or input covers; 0 if it overflowed
	Step        uint64        // which step a move or input belongs to
	Overflow    Overflow
	Acked       uint64        // the tick of the last sync that the client had
	Arrived     time.Duration // server time
	AfterOutage bool          // the link had just been silent for longer than the grace period

	// Paid is a write's or a call's client time, held to within the grace period of the server's. It outlasts a connection.
	Paid     time.Duration
	Clock    time.Duration // a call: the time that cooldowns run on
	Bunched  bool          // a call: an outage put it closer to the last than the client had it
	Repeated bool          // a call: it was made on an earlier connection, and never arrived there
	Seen     time.Duration // a call: the server time that the client was drawing
	TooOld   bool          // a call: that was further back than Config.MaxRewind, and Seen is not
	// Guess is what a call's client was extrapolating at Seen, or nil.
	Guess *extrapolate.Claim

	// A call: the most that Clock could have been on its arrival, and the latest that it waits for.
	earned, deadline time.Duration
	notBefore        time.Duration // a call: the server time of the tick that its client was playing in a set
}

func (e *Entry) moves() bool { return e.Kind == wire.OpMove || e.Kind == wire.OpInput }

// A queue is a ring of entries whose slots reuse their payload buffers.
type queue struct {
	slots       []Entry
	first, size int
	bytes       int
}

func (q *queue) full() bool { return q.size >= maxEntries || q.bytes >= maxQueuedBytes }

// push copies e and its data.
func (q *queue) push(e *Entry) {
	if q.size == len(q.slots) {
		grown := make([]Entry, max(8, 2*q.size))
		n := copy(grown, q.slots[q.first:])
		copy(grown[n:], q.slots[:q.first])
		q.slots, q.first = grown, 0
	}
	slot := &q.slots[(q.first+q.size)%len(q.slots)]
	data := append(slot.Data[:0], e.Data...)
	*slot = *e
	slot.Data = data
	q.size++
	q.bytes += len(data)
}

// at returns the i-th oldest entry, or nil.
func (q *queue) at(i int) *Entry {
	if i >= q.size {
		return nil
	}
	return &q.slots[(q.first+i)%len(q.slots)]
}

// drop removes the n oldest entries.
func (q *queue) drop(n int) {
	for range n {
		e := q.at(0)
		q.bytes -= len(e.Data)
		if cap(e.Data) > keptData {
			e.Data = nil
		}
		q.first, q.size = (q.first+1)%len(q.slots), q.size-1
	}
	if q.size == 0 && len(q.slots) > keptSlots {
		*q = queue{}
	}
}
