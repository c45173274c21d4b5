package bot

import (
	"context"
	"time"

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

// A crossing is a Conn's second link, to a seat that it was offered.
type crossing struct {
	offer   wire.Move
	url     string
	cancel  context.CancelFunc
	outcome chan error // gets one value, after which the rest is the Conn's
	socket  *socket    // nil unless it was welcomed
	welcome arrival
	due     <-chan time.Time // when to stop waiting for the old room's close; nil until the outcome is in
}

// cross starts on the way to an offered seat, while the Conn plays on.
func (c *Conn) cross(offer wire.Move) {
	if c.crossing != nil && c.crossing.offer == offer {
		return
	}
	c.stopCrossing()
	address, err := c.resolve(offer.URL)
	if err != nil {
		return // the move fails, and the room is told so
	}
	ctx, cancel := context.WithCancel(context.Background())
	x := &crossing{offer: offer, url: address, cancel: cancel, outcome: make(chan error, 1)}
	c.crossing, c.offered = x, &offer
	go func() {
		for giveUp := time.Now().Add(host.MoveTime); ; {
			err := x.try(ctx, c)
			if err == nil || !passing(err) || time.Now().After(giveUp) {
				x.outcome <- err
				return
			}
			select {
			case <-time.After(rejoinGap):
			case <-ctx.Done():
				x.outcome <- ctx.Err()
				return
			}
		}
	}()
}

// try uses only what never changes in the Conn.
func (x *crossing) try(ctx context.Context, c *Conn) error {
	s, err := c.dial(ctx, x.url, x.offer.Hello())
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, joinSilence)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = s.Close() })()
	for msg := range s.inbox {
		if len(msg.data) > 0 && msg.data[0] == wire.KindWelcome {
			x.socket, x.welcome = s, msg
			return nil
		}
	}
	_ = s.Close()
	return new(Client).whyClosed(s)
}

// stopCrossing gives up the second link, if there is one.
func (c *Conn) stopCrossing() {
	x := c.crossing
	if x == nil {
		return
	}
	c.crossing = nil
	x.cancel()
	if x.due == nil {
		<-x.outcome //nolint:errcheck // only its end matters
	}
	if s := x.socket; s != nil {
		if c.left {
			s.sayGoodbye()
		}
		_ = s.Close()
		s.drain()
	}
}

// waits returns what a crossing waits for. Both are nil if there is none.
func (x *crossing) waits() (outcome <-chan error, due <-chan time.Time) {
	if x == nil {
		return nil, nil
	}
	return x.outcome, x.due
}

// crossed takes the second link's outcome. After a welcome the old room ends its seat, with a last sync that is worth the wait.
func (c *Conn) crossed(err error) {
	c.crossing.due = time.After(wire.MoveLinger)
	if err != nil {
		c.stopCrossing()
	}
}

// finishCrossing waits for a second link when the first has gone, and goes on there if it can.
func (c *Conn) finishCrossing(ctx context.Context) error {
	if c.crossing.due == nil {
		select {
		case err := <-c.crossing.outcome:
			c.crossed(err)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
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
	if err := c.receive(x.welcome); err != nil {
		c.hangUp(err)
	}
}

// catchUp takes the seat that a move led to while the link was down.
func (c *Conn) catchUp(ctx context.Context) error {
	c.cross(*c.offered)
	return c.Until(ctx, c.Joined)
}
