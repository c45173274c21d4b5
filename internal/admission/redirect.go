package admission

import (
	"errors"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/ticket"
	"github.com/umpire/umpire/internal/wire"
)

var errRedirected = host.Errorf(wire.CloseRedirected, "the room is on another server")

// redirect sends the client on, and returns the close that follows.
func (c *caller) redirect(to directory.Node, ticket string) error {
	c.socket.Send(wire.JSON(wire.KindRedirect, wire.Redirect{URL: to.URL, Ticket: ticket}))
	return errRedirected
}

// refundRedirect ends the charge for a seat that may be held elsewhere. This server
// never learns whether a redirect was followed, so that charge lasts as long as the hold can.
func (g *Gate) refundRedirect(c *caller, outcome error) {
	client := c.client
	if errors.Is(outcome, errRedirected) {
		time.AfterFunc(ticket.Life, func() { g.redirects.Give(client) })
	} else {
		g.redirects.Give(client)
	}
}

// ticketFor signs a route for the server that it leads to.
func (g *Gate) ticketFor(c *caller, way route) string {
	room, key := way.to.Room, way.to.Node.Key
	pass := ticket.Ticket{
		ID: way.hold, Expires: time.Now().Add(ticket.Life), Origin: c.header.Get("Origin"),
		Room: room.ID, Type: room.Type, Spectator: c.hello.Spectate, Opener: way.opener, Matched: way.matched,
		Back: way.back, Tab: c.guest.tab,
	}
	if way.to.Planned {
		pass.Plan = &ticket.Plan{Invite: room.Invite, Private: room.Private, Metadata: room.Metadata}
	}
	if g.Auth != nil {
		pass.Identity = ticket.Identity(c.identity).Seal(key)
	}
	return pass.Sign(key)
}

// routeOf undoes ticketFor, on the server that the route leads to.
func routeOf(pass ticket.Ticket) route {
	to := directory.Placement{Room: directory.Room{ID: pass.Room, Type: pass.Type}}
	if plan := pass.Plan; plan != nil {
		to.Planned, to.Room.Invite, to.Room.Private, to.Room.Metadata = true, plan.Invite, plan.Private, plan.Metadata
	}
	return route{to: to, hold: pass.ID, matched: pass.Matched, opener: pass.Opener}
}

// redeem checks and spends the client's ticket.
func (g *Gate) redeem(c *caller) (ticket.Ticket, error) {
	pass, err := ticket.Verify(g.node.Key, c.hello.Ticket, time.Now())
	if err != nil {
		return pass, host.Errorf(wire.CloseExpired, "%v", err)
	}
	if c.foreign && c.header.Get("Origin") != pass.Origin {
		return pass, g.refuseOrigin(c)
	}
	return pass, g.tickets.spend(pass)
}

// usedTickets makes each ticket good once.
type usedTickets struct {
	mu  sync.Mutex
	ids ticket.Recent
}

func (u *usedTickets) spend(pass ticket.Ticket) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.ids.Has(pass.ID) {
		return host.Errorf(wire.CloseExpired, "the ticket has been used")
	}
	u.ids.Add(pass.ID, pass.Expires)
	return nil
}
