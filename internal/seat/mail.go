package seat

import (
	"slices"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

// maxHeld bounds, in bytes, the events of earlier syncs that are kept for a client.
// A client that is away may hold an eighth more, so that a flood does not move them all in every sync.
const maxHeld = 1 << 20

// A backlog keeps records until the sync that carried them is acknowledged.
type backlog struct {
	data   []byte  // oldest first
	sent   []batch // these divide up the start of data
	unsent int     // bytes at its end
}

// A batch is the records that one sync carried.
type batch struct {
	mark  wire.Mark
	bytes int
}

// add appends a record, and returns its encoding.
func (b *backlog) add(record *wire.Private) []byte {
	start := len(b.data)
	b.data = record.Append(b.data)
	b.unsent += len(b.data) - start
	return b.data[start:]
}

// send returns the records that no sync has carried, which the one at a mark then does.
func (b *backlog) send(mark wire.Mark) []byte {
	records := b.data[len(b.data)-b.unsent:]
	if b.unsent > 0 {
		b.sent, b.unsent = append(b.sent, batch{mark, b.unsent}), 0
	}
	return records
}

// carried returns how many batches, and how many bytes, the syncs up to a mark carried.
func (b *backlog) carried(mark wire.Mark) (batches, bytes int) {
	for ; batches < len(b.sent) && b.sent[batches].mark <= mark; batches++ {
		bytes += b.sent[batches].bytes
	}
	return batches, bytes
}

// after returns the records that no sync up to a mark carried.
func (b *backlog) after(mark wire.Mark) []byte {
	_, bytes := b.carried(mark)
	return b.data[bytes:]
}

func (b *backlog) acknowledge(mark wire.Mark) {
	read, bytes := b.carried(mark)
	if read == 0 {
		return
	}
	b.sent, b.data = slices.Delete(b.sent, 0, read), b.data[:copy(b.data, b.data[bytes:])]
	if cap(b.data) > max(keptBuffer, 8*len(b.data)) {
		b.data = append([]byte(nil), b.data...)
	}
}

// rewind takes every sync after a mark to have been lost.
func (b *backlog) rewind(mark wire.Mark) {
	b.acknowledge(mark)
	b.sent, b.unsent = b.sent[:0], len(b.data)
}

// mail is a seat's events. It outlasts each connection.
type mail struct {
	// The room and the player, whose events are the last to be dropped.
	room, player ecs.Entity

	kept      backlog // all but the fleeting
	fresh     []byte  // those sent since the last sync frame, fleeting ones too
	freshKept int     // how many of the last bytes of kept are also in fresh

	lost   bool      // events were dropped that the client never had, and it has not been told
	lostIn wire.Mark // the newest sync that carried events which were dropped afterwards, or that told of a loss
}

func (m *mail) add(event *wire.Private, fleeting bool) {
	if fleeting {
		m.fresh = event.Append(m.fresh)
		return
	}
	record := m.kept.add(event)
	m.fresh, m.freshKept = append(m.fresh, record...), m.freshKept+len(record)
}

// send appends all that is due to the sync at a mark, and reports whether some events before those were lost.
func (m *mail) send(sync []byte, mark wire.Mark) (longer []byte, gap bool) {
	if m.kept.unsent > m.freshKept {
		m.trim()
	}
	due := m.kept.send(mark)
	sync = append(append(sync, due[:len(due)-m.freshKept]...), m.fresh...)
	gap = m.lost
	if gap {
		m.lost, m.lostIn = false, mark
	}
	m.endFrame()
	return sync, gap
}

// endFrame drops the fleeting events of a sync frame, whether or not they went.
func (m *mail) endFrame() {
	m.fresh, m.freshKept = emptied(m.fresh), 0
	if len(m.kept.data) > maxHeld+maxHeld/8 {
		m.trim()
	}
}

func (m *mail) acknowledge(mark wire.Mark) {
	m.kept.acknowledge(mark)
	if m.lostIn <= mark {
		m.lostIn = 0
	}
}

func (m *mail) rewind(mark wire.Mark) {
	m.kept.rewind(mark)
	m.lost = m.lost || m.lostIn > mark
}

// trim drops the oldest events of earlier frames until they fit maxHeld, those on entities first. The newest always stays.
func (m *mail) trim() {
	m.drop(func(on ecs.Entity) bool { return on != m.room && on != m.player })
	m.drop(func(ecs.Entity) bool { return true })
}

func (m *mail) drop(expendable func(on ecs.Entity) bool) {
	b := &m.kept
	excess := len(b.data) - m.freshKept - maxHeld
	if excess <= 0 {
		return
	}
	kept, rest := b.data[:0], b.data
	for i := 0; i <= len(b.sent); i++ {
		size := &b.unsent
		if i < len(b.sent) {
			size = &b.sent[i].bytes
		}
		for end := len(rest) - *size; len(rest) > end && excess > 0; {
			var event wire.Private
			r := wire.NewReader(rest[1:]) // past the tag
			event.Read(wire.TagEvent, &r)
			record := rest[:len(rest)-len(r.Rest())]
			rest = r.Rest()
			if len(rest) <= m.freshKept || !expendable(event.Entity) {
				kept = append(kept, record...)
				continue
			}
			*size, excess = *size-len(record), excess-len(record)
			if i < len(b.sent) {
				m.lostIn = max(m.lostIn, b.sent[i].mark)
			} else {
				m.lost = true
			}
		}
	}
	b.data = append(kept, rest...)
}
