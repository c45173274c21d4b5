package umpire

import (
	"context"
	"net/netip"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/net"
)

// A seat is a place in a room, from when it is granted until the player has
// gone for good. It outlasts a dropped link. Server.mu guards it.
type seat struct {
	room      *room
	key       string
	addr      netip.Addr // that the player joined from
	subject   string     // what a ban on the player is recorded against
	spectator bool
	claim     claim
}

// longestTickGap is the longest that a healthy room, at the slowest tick rate, keeps a join waiting.
const longestTickGap = 500 * time.Millisecond

var (
	errFull    = &refusal{wire.CloseFull, "the room is full"}
	errLocked  = &refusal{wire.CloseLocked, "the room is locked"}
	errNoRoom  = &refusal{wire.CloseNotFound, "there is no such room; it may have ended"}
	errNoSpace = &refusal{wire.CloseUnavailable, "the server is at its limit of rooms; try again later"}
	errNoSeat  = &refusal{wire.CloseExpired, "your seat is no longer kept"}
	errStuck   = &refusal{wire.CloseUnavailable, "the room is not answering; try again later"}
)

// enter seats a client in a room on this server, which it opens first if that
// is the plan. This is the last word on seats, whatever a directory said.
func (s *Server) enter(c *caller, to directory.Placement, hold string) error {
	seat, resume, first, err := s.takeSeat(c, to, hold)
	if err != nil {
		return err
	}
	r, join := seat.room, host.Join{
		Conn: c.socket, Key: seat.key, Resume: resume, Spectator: seat.spectator,
		User: c.identity.User, Claims: c.identity.Claims, Options: c.hello.Options,
	}
	if join.User == "" {
		join.User = guestID()
	}
	patience := s.config.Limits.Handshake
	if !to.Planned { // or else its Setup may be loading a map
		patience /= 4 // which leaves time to try others
	}
	ctx, cancel := context.WithTimeout(s.ctx, max(patience, longestTickGap))
	defer cancel()
	visited := r.visit(ctx, func() {
		if r.host.Status().Locked && !first && !seat.spectator {
			err = errLocked
			return
		}
		if ban, missing := s.memory.Banned(ctx, seat.subject); missing == nil { // since it signed in
			err = &refusal{wire.CloseBanned, ban.Reason}
			return
		}
		r.admit(c.socket, join)
	})
	if !visited {
		err = r.whyAbsent()
	}
	if err != nil {
		r.left(seat.key)
	}
	return err
}

// admit gives a link to the room, on its goroutine.
func (r *room) admit(socket *net.Socket, join host.Join) {
	r.poller.Add(socket)
	join.Conn = r.probe.Watch(join.Conn)
	r.host.Join(join)
	if !r.server.ready() { // it may have missed the notice, which must follow its welcome
		r.post(func() { socket.Send(wire.JSON(wire.KindNotice, r.server.drainNotice())) })
	}
}

// whyAbsent explains a visit that did not happen.
func (r *room) whyAbsent() error {
	switch why := r.ending(); why {
	case nil:
		if r.setStuck(true) {
			r.log.Error("the room is not ticking, and takes no players until it does; is its code blocked, or in a loop?")
			r.post(func() { r.setStuck(false) })
		}
		return errStuck
	case errRoomFailed, errShutdown:
		return why
	default:
		return errNoRoom
	}
}

// setStuck keeps a room that does not tick from drawing every newcomer. It reports whether that is news.
func (r *room) setStuck(stuck bool) (changed bool) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	changed, r.stuck = r.stuck != stuck, stuck
	r.server.touch(r.id)
	return changed
}

// takeSeat grants a seat and settles the hold in one step, so that a directory
// never counts the player twice or not at all. It reports whether it opened the room.
func (s *Server) takeSeat(c *caller, to directory.Placement, hold string) (_ *seat, resume string, first bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if hold != "" {
		s.touch(to.Room.ID, hold)
	}
	r := s.rooms[to.Room.ID]
	switch {
	case !s.node.Ready:
		err = errShutdown
	case s.seats.full(c.addr):
		err = s.tooMany("players")
	case r != nil:
		err = r.admits(c.hello.Spectate)
	case !to.Planned || s.spent.has(to.Room.ID):
		err = errNoRoom
	case len(s.rooms) >= s.config.Limits.Rooms:
		err = errNoSpace
	case s.opened.full(c.addr):
		err = s.tooMany("rooms")
	default:
		r, first = s.openRoom(s.types[to.Room.Type], to.Room, c.addr), true
	}
	if err != nil {
		return nil, "", false, err
	}

	seat := &seat{room: r, key: newID(), addr: c.addr, subject: c.subject(), spectator: c.hello.Spectate}
	r.seats[seat.key] = seat
	s.seats.take(c.addr)
	r.count(seat, 1)
	return seat, s.newResumeToken(seat), first, nil
}

func (s *Server) tooMany(what string) error {
	return refuse(wire.CloseLimit, "too many %s from your address; the limit is %d", what, s.config.Limits.PerAddress)
}

// admits needs s.mu. A lock is checked later, on the room's goroutine, where it cannot change.
func (r *room) admits(spectator bool) error {
	switch l := &r.listing; {
	case r.ending() != nil:
		return errNoRoom
	case r.stuck:
		return errStuck
	case spectator && l.Spectators >= l.MaxSpectators:
		return refuse(wire.CloseFull, "the room has no place for another spectator")
	case !spectator && l.Players >= l.MaxPlayers:
		return errFull
	}
	return nil
}

func (r *room) count(seat *seat, change int) {
	if seat.spectator {
		r.listing.Spectators += change
	} else {
		r.listing.Players += change
	}
	r.server.touch(r.id)
}

// left frees a seat. Bots that a room seats itself have none.
func (r *room) left(key string) {
	s := r.server
	s.mu.Lock()
	defer s.mu.Unlock()
	seat := r.seats[key]
	if seat == nil {
		return
	}
	s.unseat(seat)
	if !s.node.Ready && r.listing.Players == 0 {
		r.stop(errShutdown)
	} else if len(r.seats) == 0 {
		r.emptySince = time.Now()
		r.expiry.Reset(s.config.EmptyRoomTimeout)
	}
}

// unseat needs s.mu.
func (s *Server) unseat(seat *seat) {
	delete(seat.room.seats, seat.key)
	s.voidTokens(seat)
	s.seats.give(seat.addr)
	seat.room.count(seat, -1)
}

// banned keeps a seat's player out, as the game asked.
func (r *room) banned(key, reason string, duration time.Duration) {
	r.server.mu.Lock()
	seat := r.seats[key]
	r.server.mu.Unlock()
	if seat != nil {
		r.server.ban(seat.subject, reason, duration)
	}
}
