package rooms

import (
	"context"
	"time"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/net"
)

// A Return is a client that asks for its seat back.
type Return struct {
	Socket    *net.Socket
	Client    address.Client
	Connected time.Time // before its upgrade was answered
	Token     string
	Progress  wire.Progress
	// Fits refuses a room of a type that the client did not ask for, or was not built for.
	Fits func(*host.Type) error
}

// Resume hands a new link to the seat of its token. On an error the socket is still the caller's,
// and has been sent the seat's last sync if the client missed that.
func (t *Table) Resume(ctx context.Context, c Return) error {
	err := t.resume(ctx, c)
	t.replayParting(err, c)
	return err
}

func (t *Table) resume(ctx context.Context, c Return) error {
	token := hashOf(c.Token)
	t.mu.Lock()
	s, err := t.tokens.find(token)
	t.mu.Unlock()
	if err != nil {
		return err
	}
	if err := c.Fits(s.room.kind); err != nil {
		return err
	}

	// On the room's goroutine, the link that is replaced cannot be heard between the exchange and its end.
	l := newLink(s, c.Socket, c.Client)
	visited := s.room.runner.Visit(ctx, func(v runner.Visitor) {
		var next string
		next, err = s.reclaim(token, c.Connected)
		if err == nil {
			conn := &resumedSocket{Socket: c.Socket, seat: s}
			v.Take(runner.Join{Join: host.Join{
				Conn: conn, Watcher: l, Key: s.key, Resuming: true, Progress: c.Progress, Resume: next, Spectator: s.spectator,
			}})
		}
	})
	switch why := s.room.runner.Ending(); {
	case visited && err != nil:
		return err
	case visited:
		return s.explain(l.await())
	case why != nil:
		return s.explain(why)
	}
	return ErrStuck
}

func (s *seat) reclaim(token tokenHash, connected time.Time) (next string, err error) {
	t := s.room.table
	t.mu.Lock()
	defer t.mu.Unlock()
	next, err = t.tokens.exchange(token, connected)
	if err == nil {
		s.setConnected(true) // which starts a paused room again
	}
	return next, err
}

// explain adds why a seat ended, if it did so in the tick of its resume.
func (s *seat) explain(outcome error) error {
	s.room.table.mu.Lock()
	defer s.room.table.mu.Unlock()
	if outcome != nil && s.ending != nil && s.ending.Explains() {
		return s.ending
	}
	return outcome
}

// A resumedSocket spends the token that it came with, as the room takes its first message.
type resumedSocket struct {
	*net.Socket
	seat *seat // nil once it has spoken
}

func (c *resumedSocket) Receive() ([]byte, bool) {
	msg, ok := c.Socket.Receive()
	if ok && c.seat != nil {
		t := c.seat.room.table
		t.mu.Lock()
		defer t.mu.Unlock()
		t.tokens.prove(c.seat)
		c.seat = nil
	}
	return msg, ok
}
