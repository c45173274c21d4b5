package admission

import (
	"context"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/wire"
)

// arrive seats a client that another room has sent here. Its ticket stands for who it
// was there, as a resume token would, so Auth is not asked.
func (g *Gate) arrive(ctx context.Context, c *caller) error {
	mover := g.Rooms.Mover(c.hello.Move)
	if mover == nil { // the link that used the ticket may have been lost before its welcome
		return g.resumeHere(ctx, c, c.hello.Move)
	}
	if err := g.vouchFor(ctx, c, mover); err != nil {
		g.Rooms.Refuse(mover, err)
		return err
	}
	if err := g.Rooms.Gather(g.ctx, mover, c.awaitEnd); err != nil {
		return err
	}
	err := g.enter(c, route{to: directory.Placement{Node: g.node, Room: mover.Room}, mover: mover})
	g.Rooms.Conclude(mover, err)
	return err
}

// vouchFor is signIn for a mover. It refuses what it can while the whole party still has its old seats.
func (g *Gate) vouchFor(ctx context.Context, c *caller, mover *rooms.Mover) error {
	if err := g.fits(c, mover.Room.Type, mover.Room.Build); err != nil {
		return err
	}
	c.hello.Options, c.hello.Spectate, c.identity.Claims = mover.Options, mover.Spectator, mover.Claims
	c.hello.Guest = "" // the client has no say in who it is
	if !mover.Guest {
		c.identity.User = mover.User
	} else if mover.Lasting {
		c.guest.id = mover.User
	}
	if err := g.Bans.check(ctx, c.banTarget()); err != nil {
		return err
	}
	return g.Rooms.Foresee(ctx, mover, c.client)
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
