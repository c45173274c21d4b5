package seat

import (
	"slices"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// maxParting bounds, in bytes, the last sync that is kept for a resume. A closing link takes no more than twice that.
const maxParting = 512 << 10

var gapNotice = wire.JSON(wire.KindNotice, wire.Notice{Kind: "gap", Message: "Some events were missed."})

// Dismissed reports whether the seat is finished but for its last sync, which ends with Part.
func (s *Seat) Dismissed() bool { return s.dismissed }

// Large reports whether the seat's state has been too large to keep a copy of.
func (s *Seat) Large() bool { return s.budget.large }

// Part ends a dismissed seat, after its last sync frame at a tick. The client may not have got that sync, so given a
// welcome and the full state, Part returns it again for a resume. It returns nil without them, or if that is too large.
func (s *Seat) Part(tick uint64, welcome, state []byte) *host.Parting {
	s.hangUp()
	events, replies := s.mail.kept, s.replies.backlog
	size := len(welcome) + len(state) + len(events.data) + len(replies.data)
	if state == nil || size > maxParting {
		return nil
	}
	state, events, replies = slices.Clone(state), events.clone(), replies.clone()
	lost, lostIn := s.mail.lost, s.mail.lostIn
	return &host.Parting{Bytes: size, Send: func(conn host.Conn, has wire.Progress) {
		if has.NextCall == 0 || has.Tick == 0 || has.Tick >= tick { // it holds no room to show it in, or has seen it
			return
		}
		conn.Send(welcome)
		if lost || lostIn > has.Tick {
			conn.Send(gapNotice)
		}
		conn.Send(slices.Concat(state, events.after(has.Tick), replies.after(has.Tick)))
	}}
}

func (b *backlog) clone() backlog {
	return backlog{slices.Clone(b.data), slices.Clone(b.sent), b.unsent}
}

// after returns the records that no sync up to a tick carried.
func (b *backlog) after(tick uint64) []byte {
	records := b.data
	for _, sent := range b.sent {
		if sent.tick <= tick {
			records = records[sent.bytes:]
		}
	}
	return records
}
