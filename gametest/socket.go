package gametest

import (
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/link"
	"github.com/umpire/umpire/internal/wire"
)

// A socket is the room's end of a client's link. It stands in for what the server
// has there: the transport's limits on messages, and a watcher of the seat.
type socket struct {
	*line
	room            *Room
	client          *Client
	delivered       updateReader // of what reaches the room
	messages, bytes *rate.Limiter
	broken          int  // the close code of the limit that the client broke, or 0
	answered        bool // the room has seated or refused the client
}

func newSocket(r *Room, c *Client) *socket {
	l := r.limits
	limiter := func(perSecond, atLeast int) *rate.Limiter {
		burst := min(float64(perSecond)*l.Burst.Seconds(), 1<<30)
		return rate.NewLimiter(rate.Limit(perSecond), max(int(burst), atLeast))
	}
	fresh := updateReader{reader: wire.NewOpReader(r.kind.TickRate)}
	return &socket{
		line: &line{Pipe: link.NewPipe(c.model, r.now), written: fresh}, room: r, client: c, delivered: fresh,
		messages: limiter(l.MessagesPerSecond, 1), bytes: limiter(l.BytesPerSecond, l.MessageBytes),
	}
}

func (s *socket) Receive() ([]byte, bool) {
	msg, ok := s.Pipe.Receive()
	if !ok || s.broken != 0 {
		return nil, false
	}
	l, now := s.room.limits, time.Unix(0, 0).Add(s.room.now())
	switch {
	case len(msg) > l.MessageBytes:
		s.cut(wire.CloseTooBig, "message over the limit of %d bytes", l.MessageBytes)
	case !s.messages.AllowN(now, 1):
		s.cut(wire.CloseLimit, "over the limit of %d messages a second", l.MessagesPerSecond)
	case !s.bytes.AllowN(now, len(msg)):
		s.cut(wire.CloseLimit, "over the limit of %d bytes a second", l.BytesPerSecond)
	}
	ops := s.delivered.read(msg) // all of them, since an oracle may start at any time
	if o := s.room.oracle; o != nil && s.broken == 0 {
		s.client.heard.update(o, ops)
	}
	return msg, s.broken == 0
}

func (s *socket) cut(code int, format string, limit int) {
	s.broken = code
	s.Close(code, fmt.Sprintf(format, limit))
}

func (s *socket) Closed() (code int, closed bool) {
	if s.broken != 0 {
		return s.broken, true
	}
	return s.Pipe.Closed()
}

func (s *socket) Refused(why *host.CloseError) {
	s.answered = true
	c := s.client
	if !c.join.Resuming {
		s.room.ledger.Drop(c.join.Key)
	}
	if c.join.Resuming && c.ending != nil && c.ending.Explains() {
		why = c.ending
		if c.parting != nil && s.room.now() < c.partingEnds {
			c.parting.Send(s, c.join.Progress)
		}
	}
	why.Close(s)
}

func (s *socket) Seated(ecs.Entity) {
	s.answered = true
	s.client.heard.seated(s.room.now().Seconds() - s.room.Game.Delta())
}

func (s *socket) Parted(_ *host.CloseError, last *host.Parting) {
	c := s.client
	c.parting, c.partingEnds = last, s.room.now()+c.kind.ReconnectGrace
}

func (s *socket) Dropped()                  {}
func (s *socket) Left(why *host.CloseError) { s.client.ending = why }
func (s *socket) Ban(string, time.Duration) {}
