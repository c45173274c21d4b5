package admission

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/ticket"
	"github.com/umpire/umpire/internal/wire"
)

// maxTries is how many rooms matchmaking tries, when they fill or end as the client arrives.
const maxTries = 16

// A search is one client's matchmaking.
type search struct {
	kind       *host.Type
	build      string   // the client's, which may be another server's
	redirected bool     // another server sent the client here
	avoid      []string // the last rooms that refused it
	tries      int
	create     bool  // it is to have a room of its own
	nearby     bool  // it is to stay on this server if it can
	refusal    error // the last from a game's OnAdmit
}

// passOver notes a room that refused the client for a reason of the room's own.
func (s *search) passOver(room string, why error) {
	s.avoid = append(s.avoid[max(len(s.avoid)+1-maxTries, 0):], room)
	switch {
	case errors.Is(why, host.ErrLocked):
		// A room that locks itself has seated somebody, at least its opener. So a crowd
		// gets smaller with each round, and only the handshake's time bounds the rounds.
		// A client follows only a few redirects, though.
		s.nearby = s.redirected
	case errors.Is(why, host.ErrPrivate):
		// Its Setup made it private, and so may the next one's. Waiting for each in turn could take all the time there is.
		s.create = true
		s.tries++
	case refusedByGame(why):
		// The cause may be that room's, such as a password or a match that has begun. Only a room of its own can show otherwise.
		s.refusal, s.nearby = why, s.redirected
		s.tries++
		s.create = s.create || s.tries >= maxTries/2
	default:
		s.tries++
	}
}

// match joins the fullest room that suits the client, or a new one.
func (g *Gate) match(ctx context.Context, c *caller, s *search) (err error) {
	if s.kind.ServerMade {
		return host.Errorf(wire.CloseNotFound, "the server makes rooms of the type %q and sends players to them: name one by its id or invite", s.kind.Name)
	}
	if c.hello.Spectate && s.kind.MaxSpectators <= 0 {
		return host.Errorf(wire.CloseFull, "rooms of this type take no spectators")
	}
	if g.Directory.Clustered() {
		if err := g.redirects.Take(c.client); err != nil {
			return err
		}
		defer func() { g.refundRedirect(c, err) }()
	}
	for s.tries < maxTries && ctx.Err() == nil {
		way, err := g.reserve(ctx, c, s)
		if err != nil {
			return cmp.Or(s.refusal, err)
		}
		err = g.send(c, way)
		if !anotherMayDo(way, err) {
			return err
		}
		s.passOver(way.to.Room.ID, err)
	}
	if !g.Rooms.Ready() {
		return host.ErrShutdown
	}
	return cmp.Or[error](s.refusal, host.Errorf(wire.CloseUnavailable, "no room had a seat; try again"))
}

// reserve has the directory hold a seat.
func (g *Gate) reserve(ctx context.Context, c *caller, s *search) (route, error) {
	hello := &c.hello
	request := directory.Request{
		Room: rooms.Plan(s.kind, directory.Room{ID: rooms.NewID(), Invite: rooms.NewInvite(), Private: hello.Private, Metadata: hello.Filter}),
		// A client that asks for privacy must never land in a public room.
		Create:    hello.Create || hello.Private || s.create && !hello.Spectate,
		Spectator: hello.Spectate, Avoid: s.avoid, Hold: rand.Text(), HoldFor: ticket.Life,
	}
	request.Room.Build = s.build
	to, err := g.Directory.Reserve(ctx, request, s.nearby)
	switch {
	case errors.Is(err, directory.ErrNotFound):
		return route{}, host.Errorf(wire.CloseNotFound, "there is no room to watch")
	case err != nil && !g.Rooms.Ready():
		return route{}, host.ErrShutdown
	case err != nil:
		return route{}, rooms.ErrNoSpace
	}
	return route{to: to, hold: request.Hold, matched: true, opener: to.Room.ID == request.Room.ID}, nil
}

func refusedByGame(err error) bool {
	why, ok := errors.AsType[*host.CloseError](err)
	return ok && why.Code == wire.CloseRefused && why != host.ErrPlaying
}

// anotherMayDo reports whether a refusal may have been about the room rather than the client.
func anotherMayDo(way route, err error) bool {
	if refusedByGame(err) {
		return !way.opener
	}
	why, ok := errors.AsType[*host.CloseError](err)
	if !ok {
		return false
	}
	switch why {
	case rooms.ErrNoRoom, rooms.ErrNoSpace, rooms.ErrStuck, host.ErrShutdown:
		return true
	}
	return why.Code == wire.CloseFull || why.Code == wire.CloseLocked || why.Code == wire.CloseRoomClosed
}
