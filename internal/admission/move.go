package admission

import (
	"context"
	"errors"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/wire"
)

// backTime is how long the old room has to hold a seat again.
const backTime = 3 * time.Second

// takeBack is rooms.Table.TakeBack.
const takeBack = exchange.Method[host.Booking, host.Booked]("seats.takeBack")

// arrive seats a client that another room has sent here. Its ticket stands for who it
// was there, as a resume token would, so Auth is not asked.
func (g *Gate) arrive(ctx context.Context, c *caller) error {
	mover, gathered := g.Rooms.Mover(c.hello.Move)
	if mover == nil { // the link that used the ticket may have been lost before its welcome
		return g.resumeHere(ctx, c, c.hello.Move)
	}
	var err error = rooms.ErrGathered
	if !gathered {
		err = g.gather(ctx, c, mover)
	}
	if err != nil && !errors.Is(err, rooms.ErrGathered) {
		return err
	}
	c.socket.Send(wire.JSON(wire.KindWait, wire.Wait{Ms: host.HandOverTime.Milliseconds()}))
	if err == nil {
		g.seatMover(c, mover)
	}
	switch outcome := mover.Await(g.ctx); {
	case outcome.Failure != nil:
		c.offer(outcome.Back)
		return outcome.Failure
	case err == nil:
		return nil
	}
	ctx, cancel := context.WithTimeout(g.ctx, g.Limits.Handshake) // an earlier link has got the seat
	defer cancel()
	return g.resumeHere(ctx, c, c.hello.Move)
}

// gather waits for the rest of a mover's party. Until it has succeeded, nobody has given up a seat.
func (g *Gate) gather(ctx context.Context, c *caller, mover *rooms.Mover) error {
	err := g.vouchFor(ctx, c, mover)
	if err == nil {
		c.former, err = g.recognise(c, route{to: directory.Placement{Room: mover.Room}, mover: mover})
	}
	if err != nil {
		g.Rooms.Refuse(mover, err)
		return err
	}
	return g.Rooms.Gather(g.ctx, mover, c.client, c.awaitEnd)
}

// seatMover concludes a gathered mover's join. If that fails, their old room is asked to take them
// back, which it does if the move has ended their seat. It then knows of them before it hears of the failure.
func (g *Gate) seatMover(c *caller, mover *rooms.Mover) {
	outcome := rooms.Outcome{Failure: g.enter(c, route{to: directory.Placement{Node: g.node, Room: mover.Room}, mover: mover})}
	if outcome.Failure != nil && !mover.Back {
		outcome.Back = g.wayBack(mover.Booking)
	}
	g.Rooms.Conclude(mover, outcome)
}

func (g *Gate) wayBack(b host.Booking) *wire.Move {
	ctx, cancel := context.WithTimeout(g.ctx, backTime)
	defer cancel()
	var to host.Booked
	var err error
	if b.From.Node == g.node.ID { // where claims need no encoding
		to, err = g.Rooms.TakeBack(ctx, b)
	} else {
		to, err = takeBack.Ask(ctx, g.Directory.Exchange(), b.From.Node, b)
	}
	if err != nil {
		return nil
	}
	return &wire.Move{Type: to.Type, Room: to.ID, URL: to.URL, Ticket: to.Tickets[0]}
}

// offer tells a client that is about to be refused of a seat that it can have, if there is one.
func (c *caller) offer(seat *wire.Move) {
	if seat != nil {
		c.socket.Send(wire.JSON(wire.KindNotice, wire.Notice{Kind: "move", Move: seat}))
	}
}

// vouchFor is signIn for a mover. It refuses what it can while the whole party still has its old seats.
func (g *Gate) vouchFor(ctx context.Context, c *caller, mover *rooms.Mover) error {
	if err := g.fits(c, mover.Room.Type, mover.Room.Build); err != nil {
		return err
	}
	c.hello.Options, c.hello.Spectate, c.identity.Claims = mover.Options, mover.Spectator, mover.Claims
	if !mover.Guest {
		c.identity.User = mover.User
	} else if mover.Lasting {
		c.guest.id = mover.User
	}
	if err := g.Bans.check(ctx, c.banTarget()); err != nil {
		return err
	}
	if mover.Lasting && !mover.Sole && g.oneSeat(mover.Room.Type) { // their one seat may be in a third room
		if found, _ := g.look(ctx, rooms.Wish{User: mover.User, Sole: true, Fresh: true}); found.Kept {
			return host.ErrPlaying
		}
	}
	return g.Rooms.CheckSaves(ctx, mover)
}

// awaitEnd returns nil when the context ends, or an error if the client goes first.
func (c *caller) awaitEnd(ctx context.Context) error {
	_, err := c.socket.ReadFirst(ctx)
	switch {
	case err == nil:
		return host.Errorf(wire.CloseProtocol, "a message came before the welcome")
	case ctx.Err() == nil:
		return host.Errorf(wire.CloseTryAgain, "the link was lost")
	}
	return nil
}
