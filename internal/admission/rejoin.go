package admission

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/wire"
)

var errOffered = host.Errorf(wire.CloseMoved, "you have a seat in another room")

// offerSeat ends a join whose user has a seat of one of the other types that the hello lists, with an offer
// of that seat, since joining might cost them it. If the join names a room, the seat must be one that they
// were moved to from there. The offer's ticket carries who they are, so that one sign-in does for both links.
func (g *Gate) offerSeat(ctx context.Context, c *caller, from string) error {
	types := slices.DeleteFunc(g.Types.Names(), func(name string) bool { return !slices.Contains(c.hello.Rejoin.Types, name) })
	if len(types) == 0 {
		return nil
	}
	w := rooms.Wish{Among: types, From: from, Sole: slices.ContainsFunc(types, g.oneSeat), Spectator: c.hello.Spectate, Rejoin: true}
	defer func(first guest) { c.guest = first }(c.guest) // which tab this is depends on the type that it joins
	for {
		found, complete, err := g.lookAsTab(ctx, c, w)
		if err != nil {
			return nil //nolint:nilerr // the join finds that out for itself, if it matters to its type
		}
		if found.Room != "" {
			to, err := g.locate(ctx, wire.Hello{Room: found.Room})
			if err == nil {
				c.offer(g.seatIn(c, to))
				return errOffered
			}
			complete = errors.Is(err, rooms.ErrNoRoom)
		}
		// A server that is silent is no proof that there is no seat, and is soon heard or gone. With the
		// directory out of reach, joins stay on this server as ever.
		if complete || g.Directory.CutOff() {
			return nil
		}
		select {
		case <-time.After(claimGap):
		case <-ctx.Done():
			return errNoDirectory
		}
	}
}

// offerSeatInstead is offerSeat for a client whose room has gone, as a party's may have during its match.
func (g *Gate) offerSeatInstead(ctx context.Context, c *caller) error {
	kind, unknown := g.Types.Named(c.hello.Type)
	signedIn := unknown == nil && len(c.hello.Rejoin.Types) > 0 && g.signIn(ctx, c, kind.Name, g.buildOf(c, kind.Name), nil) == nil
	if !signedIn {
		return nil
	}
	return g.offerSeat(ctx, c, "")
}

// seatIn returns an offer whose ticket is a redirect's, to the seat that a client has in a room.
func (g *Gate) seatIn(c *caller, to directory.Placement) *wire.Move {
	offer := &wire.Move{Type: to.Room.Type, Room: to.Room.ID, Ticket: g.ticketFor(c, route{to: to, hold: rand.Text(), back: true})}
	if g.Directory.Clustered() {
		offer.URL = to.Node.URL
	}
	return offer
}

// takeOffer gives a client the seat of an offer's ticket, and no other.
func (g *Gate) takeOffer(ctx context.Context, c *caller) error {
	if !strings.Contains(c.hello.Move, ".") { // a move's ticket has no signature
		return g.arrive(ctx, c)
	}
	c.hello.Ticket, c.hello.Rejoin = c.hello.Move, wire.Rejoin{Only: true}
	return g.joinWithTicket(ctx, c)
}
