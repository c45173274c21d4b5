package seat

import (
	"slices"
	"sync/atomic"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// maxParting bounds, in bytes, the last sync that is kept for a resume. A closing link takes no more than twice that.
const maxParting = 512 << 10

// maxReplays is how often it is sent, since no seat is left to pay for it. A link may fail again while it carries one.
const maxReplays = 3

var gapNotice = wire.JSON(wire.KindNotice, wire.Notice{Kind: "gap", Message: "Some events were missed."})

// Dismissed reports whether the seat is finished but for its last sync, which ends with Part.
func (s *Seat) Dismissed() bool { return s.dismissed }

// InStep reports whether the client's link has carried every sync since a full one, so that changes are enough.
func (s *Seat) InStep() bool { return s.Streaming() && (s.flow.begun || s.delay != nil) }

// A Farewell is the replicated part of a last sync, for a client that has the sync at a mark.
type Farewell interface {
	Append(dst []byte, tick uint64, has wire.Mark) []byte
	Lost(has wire.Mark) bool
}

// Part ends a dismissed seat, after its last sync frame at a tick. The client may not have got that sync, so given a welcome
// and a farewell of some bytes, Part returns it again for a resume. It returns nil with no welcome, or if that is too large.
func (s *Seat) Part(tick uint64, welcome []byte, state Farewell, bytes int) *host.Parting {
	s.hangUp()
	events, replies := s.mail.kept, s.replies.backlog
	bytes += len(welcome) + len(events.data) + len(replies.data)
	if welcome == nil || bytes > maxParting {
		return nil
	}
	events, replies = events.clone(), replies.clone()
	lost, lostIn := s.mail.lost, s.mail.lostIn
	var replays atomic.Int64
	return &host.Parting{Bytes: bytes, Send: func(conn host.Conn, has wire.Progress) (spent bool) {
		if has.NextCall == 0 || has.Mark() == 0 || has.Tick >= tick { // it holds no room to show it in, or has seen it
			return false
		}
		replay := replays.Add(1)
		if replay > maxReplays {
			return true
		}
		conn.Send(welcome)
		if lost || lostIn > has.Mark() || state.Lost(has.Mark()) {
			conn.Send(gapNotice)
		}
		conn.Send(slices.Concat(state.Append(nil, tick, has.Mark()), events.after(has.Mark()), replies.after(has.Mark())))
		return replay == maxReplays
	}}
}

func (b *backlog) clone() backlog {
	return backlog{slices.Clone(b.data), slices.Clone(b.sent), b.unsent}
}
