package bot

import (
	"context"
	"errors"
	"time"

	"github.com/umpire/umpire/internal/crossing"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// RoomType returns the name of the room's type.
func (c *Client) RoomType() string { return c.welcome.Type }

// OnMove runs f when the server has moved the client to another room, once that room's state is in. The
// client follows whether or not it has an OnMove. Its other callbacks and its Predict were for the old room, and are
// gone by then: f adds the new room's, and as after Dial they get the events that they have missed.
func (c *Client) OnMove(f func()) { c.onMove = append(c.onMove, f) }

// takeOffer returns a seat that the server has offered since the last call, or nil.
func (c *Client) takeOffer() *wire.Move {
	offer := c.offer
	c.offer = nil
	return offer
}

// changeRoom forgets the old room. The next message must be the new one's welcome.
func (c *Client) changeRoom() {
	c.disconnect(&Error{"moved", host.ErrMoved.Reason})
	c.on, c.models, c.decoder, c.farewell = callbacks{}, nil, nil, wire.FarewellBody{}
	c.calls, c.sets, c.moved = calls{}, sets{}, true
	c.dialing, c.early = true, map[string][]earlyEvent{}
}

// announceMove runs after each sync.
func (c *Client) announceMove() {
	if c.moved && c.Joined() {
		c.moved, c.dialing = false, false
		each(c, c.onMove, func(f func()) { f() })
	}
}

// A secondLink is a Conn's way to a seat that it was offered.
type secondLink struct {
	offer    wire.Move // that it began with
	guestKey string
	cancel   context.CancelFunc
	done     chan struct{} // closed when it has a welcome or has failed, after which the rest is the Conn's

	*crossing.Crossing
	url    string
	socket *socket          // nil unless it was welcomed
	due    <-chan time.Time // when to stop waiting for the old room's close; nil until the Conn has seen done
}

// cross starts on the way to an offered seat, while the Conn plays on.
func (c *Conn) cross(offer wire.Move) {
	if c.crossing != nil && c.crossing.offer == offer {
		return
	}
	c.stopCrossing()
	ctx, cancel := context.WithCancel(context.Background())
	x := &secondLink{offer: offer, guestKey: c.guestKey, cancel: cancel, done: make(chan struct{}), Crossing: crossing.New(offer, time.Since(c.started))}
	c.crossing, c.offered, c.stranded = x, &offer, nil
	go func() {
		defer close(x.done)
		for x.try(ctx, c) {
			select {
			case <-time.After(x.Due - time.Since(c.started)):
			case <-ctx.Done():
				return
			}
		}
	}()
}

// try opens one link, and reports whether another is due. It uses only what never changes in the Conn.
func (x *secondLink) try(ctx context.Context, c *Conn) (again bool) {
	hello := x.Offer.Hello()
	hello.Guest = x.guestKey // for an account whose sign-in no room with saves has settled yet
	var s *socket
	var err error
	x.url, err = c.resolve(x.Offer.URL)
	if err == nil {
		s, err = c.dial(ctx, x.url, hello)
	}
	if err != nil {
		return x.Lose(wire.CloseLost, err.Error(), time.Since(c.started))
	}
	ctx, cancel := context.WithTimeout(ctx, crossing.Patience)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = s.Close() })()
	for msg := range s.inbox {
		if x.Hear(msg.data, msg.at.Sub(c.started)) {
			x.socket = s
			return false
		}
	}
	_ = s.Close()
	code, reason := s.ending()
	return x.Lose(code, reason, time.Since(c.started))
}

// stopCrossing gives up the second link, if there is one.
func (c *Conn) stopCrossing() {
	x := c.crossing
	if x == nil {
		return
	}
	c.crossing = nil
	x.cancel()
	<-x.done
	if s := x.socket; s != nil {
		if c.left {
			s.sayGoodbye()
		}
		_ = s.Close()
		s.drain()
	}
}

// waits returns what a second link waits for: first the one, then the other. Both are nil if there is none.
func (x *secondLink) waits() (done <-chan struct{}, due <-chan time.Time) {
	switch {
	case x == nil:
		return nil, nil
	case x.due == nil:
		return x.done, nil
	}
	return nil, x.due
}

// crossed takes the second link's outcome. After a welcome the old room ends its seat, with a last sync that is worth the wait.
func (c *Conn) crossed() {
	x := c.crossing
	if x.socket != nil {
		x.due = time.After(x.Due - time.Since(c.started))
		return
	}
	c.stopCrossing()
	c.stranded = &Error{x.Code, x.Reason}
}

// whyEnded returns why there is no link. If a move ended the old seat and gave no other, that is why the move failed.
func (c *Conn) whyEnded() error {
	if why, ok := errors.AsType[*Error](c.ended); ok && why.Code == "moved" && c.stranded != nil {
		return c.stranded
	}
	return c.ended
}

// finishCrossing waits for a second link when the first has gone, and goes on there if it can.
func (c *Conn) finishCrossing(ctx context.Context) error {
	select {
	case <-c.crossing.done:
		c.crossed()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if c.crossing != nil {
		c.changeLink()
	}
	return nil
}

func (c *Conn) changeLink() {
	x := c.crossing
	c.crossing = nil
	x.cancel()
	if s := c.socket; s != nil { // the old room has not heard, so it must be left
		s.sayGoodbye()
		c.hangUp(&Error{"moved", host.ErrMoved.Reason})
	}
	c.changeRoom()
	c.socket, c.url = x.socket, x.url
	c.socket.silent.end(time.Since(c.started))
	if err := c.receive(arrival{x.Welcome, c.started.Add(x.Due - wire.MoveLinger)}); err != nil {
		c.hangUp(err)
	}
}

// catchUp takes the seat that a move led to while the link was down.
func (c *Conn) catchUp(ctx context.Context) error {
	c.cross(*c.offered)
	return c.Until(ctx, c.Joined)
}
