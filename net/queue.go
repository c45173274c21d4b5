package net

// keptBytes is the capacity that a queue keeps however little it is used.
const keptBytes = 2 << 10

// buffer is a queue's storage. It is reused, so a steady load allocates nothing.
type buffer struct {
	buf  []byte
	peak int // greatest length since the last shrink
}

// discard removes the first n bytes.
func (b *buffer) discard(n int) {
	b.peak = max(b.peak, len(b.buf))
	b.buf = b.buf[:copy(b.buf, b.buf[n:])]
}

// shrink lets go of storage that was mostly idle since the last call.
func (b *buffer) shrink() {
	if cap(b.buf) > max(keptBytes, 4*b.peak, 4*len(b.buf)) {
		b.buf = append([]byte(nil), b.buf...)
	}
	b.peak = 0
}

// inbox holds whole messages end to end, then the start of an unfinished one.
// Only compact moves bytes, so a message stays valid while more arrive.
type inbox struct {
	buffer
	sizes       []int // of the whole messages
	next        int   // index in sizes of the first one not yet popped
	read, whole int   // offsets in buf of that message and of the unfinished one
}

func (q *inbox) empty() bool  { return q.next == len(q.sizes) }
func (q *inbox) partial() int { return len(q.buf) - q.whole }

// full reports whether reading should pause, which TCP passes on to the peer.
func (q *inbox) full() bool {
	return len(q.sizes)-q.next >= messagesPerPoll || q.whole-q.read >= bytesPerPoll
}

func (q *inbox) finish() {
	q.sizes = append(q.sizes, q.partial())
	q.whole = len(q.buf)
}

func (q *inbox) pop() []byte {
	start := q.read
	q.read += q.sizes[q.next]
	q.next++
	return q.buf[start:q.read:q.read]
}

// compact reuses the space of popped messages.
func (q *inbox) compact() {
	if q.next == 0 {
		return
	}
	q.discard(q.read)
	q.sizes = q.sizes[:copy(q.sizes, q.sizes[q.next:])]
	if len(q.sizes) == 0 && cap(q.sizes) > 2*messagesPerPoll {
		q.sizes = nil
	}
	q.next, q.read, q.whole = 0, 0, q.whole-q.read
}

// outbox holds whole frames. Only compact moves bytes, so a writer may use
// those that it has taken while more are added.
type outbox struct {
	buffer
	taken   int // bytes of buf that are written, or being written
	largest int // no less than what is unsent of any one message
	parts   int // bytes of the pieces that no Send has ended yet
}

func (q *outbox) unsent() []byte { return q.buf[q.taken:] }

// frameAround returns the bounds of the frame that is partly taken. They are
// equal if there is none.
func (q *outbox) frameAround() (start, end int) {
	for end < q.taken {
		h := header(q.buf[end:])
		start, end = end, end+h.size()+int(h.payloadSize())
	}
	if end == q.taken {
		start = end
	}
	return start, end
}

// compact reuses the space of written frames, once they are most of the buffer.
func (q *outbox) compact() {
	if q.taken <= len(q.buf)/2 {
		return
	}
	if start, _ := q.frameAround(); start > 0 {
		q.discard(start)
		q.taken -= start
	}
}

// dropWritten lets go of all storage but that of what is still to go out.
func (q *outbox) dropWritten() {
	start, _ := q.frameAround()
	q.buf, q.taken = append([]byte(nil), q.buf[start:]...), q.taken-start
}

// dropBacklog removes every frame that has not begun to go out, and lets go of their storage.
// That may cut a message short, so only a close frame may follow.
func (q *outbox) dropBacklog() {
	start, end := q.frameAround()
	q.buf, q.taken = append([]byte(nil), q.buf[start:end]...), q.taken-start
}
