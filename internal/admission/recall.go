package admission

import (
	"context"
	"errors"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/internal/wire"
)

var errNotOpened = host.Errorf(wire.CloseUnavailable, "the room could not be opened; try again later")

// resumeKept is findSeat for a room that may have left its token's server. The store says where it is, so this needs no directory.
func (g *Gate) resumeKept(ctx context.Context, c *caller, room string) error {
	if _, here := g.Rooms.Find(room, ""); here {
		// A room that has been put away is listed for a moment longer, while it ends its seats.
		err := g.resumeHere(ctx, c, c.hello.Resume)
		gone := errors.Is(err, host.ErrRestarting) || errors.Is(err, host.ErrShutdown) || errors.Is(err, host.ErrNoSeat)
		if !gone || g.Rooms.Ready() {
			return err
		}
	}
	record, unknown := g.Rooms.Recall(ctx, storage.RoomQuery{ID: room})
	node, running := rooms.Host(record)
	_, here := g.Rooms.Find(room, "")
	switch {
	case record.Waiting:
		return unknown
	case running && node.ID != g.node.ID && g.Directory.Clustered():
		return c.redirect(node, "")
	case here:
		return g.resumeHere(ctx, c, c.hello.Resume)
	}
	err := g.findSeat(ctx, c)
	if unknown != nil && (errors.Is(err, errServerGone) || errors.Is(err, host.ErrNoSeat)) {
		return unknown // the store may have it, so the client must keep its token
	}
	return err
}

// locateKept is locate for a room that the directory does not know. A world that is not running comes back as a plan.
func (g *Gate) locateKept(ctx context.Context, id, invite string, missing error) (directory.Placement, error) {
	record, err := g.Rooms.Recall(ctx, storage.RoomQuery{ID: id, Invite: invite})
	node, running := rooms.Host(record)
	switch room, here := g.Rooms.Find(record.ID, ""); {
	case err != nil:
		return directory.Placement{}, err
	case here:
		return directory.Placement{Node: g.node, Room: room}, nil
	case record.Bytes > 0 && g.Types[record.Type] != nil:
		plan := directory.Room{ID: record.ID, Name: record.Name}
		return directory.Placement{Room: rooms.Plan(g.Types[record.Type], plan), Planned: true}, nil
	case running && node.ID != g.node.ID: // it was restored just now
		return g.awaitListing(ctx, record.ID, missing)
	}
	return directory.Placement{}, missing
}

func (g *Gate) awaitListing(ctx context.Context, id string, missing error) (directory.Placement, error) {
	for until := time.Now().Add(askTime); time.Now().Before(until) && ctx.Err() == nil; time.Sleep(claimGap) {
		if to, err := g.Directory.Locate(ctx, id, ""); err == nil {
			return to, nil
		}
	}
	return directory.Placement{}, missing
}

// wake opens a world for a client that has signed in, and returns where it is.
func (g *Gate) wake(ctx context.Context, c *caller, world directory.Room) (directory.Placement, error) {
	order := host.Order{To: host.Destination{Type: world.Type, Name: world.Name}}
	if !c.client.Shared {
		order.Opener = c.client.Addr
	}
	booked, err := g.Book(ctx, order)
	if err != nil {
		g.Log.Debug("could not open a world", "room", world.ID, "error", err)
		return directory.Placement{}, errNotOpened
	}
	to, err := g.locate(ctx, wire.Hello{Room: booked.ID})
	if to.Planned {
		return g.awaitListing(ctx, booked.ID, errNotOpened)
	}
	return to, err
}

// Readmit is the table's rooms.Readmit.
func (g *Gate) Readmit(p rooms.Restored) (ban func(reason string, duration time.Duration), banned *host.CloseError) {
	target := banTarget{guest: p.Guest, moving: true, client: p.Client}
	if p.Lasting {
		target.user = p.User
		g.doubt.Store(true) // they may have taken another seat meanwhile
	}
	banned, _ = errors.AsType[*host.CloseError](g.Bans.checkKnown(banTarget{user: p.User, moving: true}))
	return func(reason string, duration time.Duration) { g.Bans.banPlayer(p.User, target, reason, duration) }, banned
}
