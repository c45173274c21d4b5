package rooms

import (
	"context"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/internal/wire"
)

var errReserved = &host.CloseError{Code: wire.CloseRefused, GameCode: "busy", Reason: "the room already holds a seat for that player"}

// A Request is an order that has reached the server of its room.
type Request struct {
	host.Order
	Room    directory.Room // its id, and if it is planned its type, name and invite
	Planned bool
	Hold    string         // the directory's, if it made one
	Opener  address.Client // whom a new room counts against
}

// A reservation is a seat that is held for a player. It counts in its room's listing
// until the room has seated them, and a seat that they are taking meanwhile does not.
// Table.mu guards it.
type reservation struct {
	host.Booking
	room   *room
	key    string      // of the seat to come
	lapse  *time.Timer // nil until the room has agreed to it, and for a move
	lapses time.Time
	taker  *seat // that is joining now, or nil
	over   bool  // it has lapsed, and goes unless its taker is seated
	move   *move
}

// Book opens a room if that is the plan, and holds seats in it: all of them or none.
// It returns once Setup has run and the room expects the players.
func (t *Table) Book(ctx context.Context, q Request) (host.Booked, error) {
	r, b, err := t.beginBooking(q)
	if err != nil {
		return host.Booked{}, err
	}
	refusal := host.ErrRoomFailed // unless OnAdmit returns
	reserve := host.Reserve{
		Seats: b.joins, IgnoreLock: q.To.IgnoreLock || b.Created, Matched: q.To.Any && !b.Created,
		Done: func(why *host.CloseError) { refusal = why },
	}
	waiting, cancel := context.WithTimeout(ctx, t.patience(q.Planned))
	defer cancel()
	if !r.runner.Visit(waiting, func(v runner.Visitor) { v.Take(runner.Reserve{Reserve: reserve}) }) {
		err = r.whyAbsent(ctx)
	} else if refusal != nil {
		err = refusal
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil {
		b.undo(r, err)
		return host.Booked{}, err
	}
	b.startClocks()
	return b.Booked, nil
}

// A booking is a request whose seats the table has counted, and that its room is yet to answer.
type booking struct {
	host.Booked
	seats []*reservation
	joins []host.Join
	move  *move
}

func (t *Table) beginBooking(q Request) (r *room, b booking, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if q.Hold != "" {
		defer t.settle(q.Room.ID, q.Hold)
	}
	r, b.Created, err = t.roomToBook(q)
	if err != nil {
		return nil, b, err
	}
	b.seats, err = r.hold(q.Seats)
	if err != nil {
		return nil, b, err
	}
	node, l := t.config.Directory.Node(), &r.listing
	b.Node, b.ID, b.Type, b.Name, b.Invite = node.ID, l.ID, l.Type, l.Name, l.Invite
	if t.config.Directory.Clustered() {
		b.URL = node.URL
	}
	if q.Moves() {
		b.move, b.Tickets = t.newMove(b.seats)
		b.Move = b.move.id
	}
	for _, held := range b.seats {
		b.joins = append(b.joins, held.join())
	}
	r.publish()
	r.review()
	return r, b, nil
}

// Unreserve gives up the seats that are held in a room for some users, unless a move or a client has taken them up.
func (t *Table) Unreserve(room string, seats []host.Booking) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r := t.rooms[room]; r != nil {
		for _, b := range seats {
			r.unreserve(b.User, b.Spectator)
		}
	}
}

// The rest need Table.mu.

// startClocks comes after the room's answer, so that a slow Setup takes none of the players' time.
func (b *booking) startClocks() {
	if b.move != nil {
		b.move.startClock()
		return
	}
	for _, held := range b.seats {
		held.startClock()
	}
}

func (held *reservation) startClock() {
	t := held.room.table
	held.lapses = time.Now().Add(held.For)
	held.lapse = time.AfterFunc(held.For, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if held.move == nil {
			held.release()
		}
	})
}

func (b *booking) undo(r *room, why error) {
	if b.move != nil {
		b.move.fail(why)
	}
	for _, held := range b.seats {
		held.release()
	}
	if b.Created && b.Name == "" && len(r.seats)+len(r.reserved) == 0 { // nobody else is waiting for it
		r.runner.Stop(errEmpty)
	}
}

func (t *Table) roomToBook(q Request) (r *room, created bool, err error) {
	r = t.rooms[q.Room.ID]
	kind := t.config.Types[q.Room.Type]
	switch {
	case r != nil && t.draining && len(q.Seats) > 0 && !slices.ContainsFunc(q.Seats, r.lacksSeatFor):
		return r, false, r.working() // its seats were held before the drain
	case t.draining:
		return nil, false, host.ErrShutdown
	case r != nil:
		return r, false, r.working()
	case kind == nil:
		return nil, false, ErrNoRoom
	}
	plan := q.Room
	plan.Metadata, plan.Private = q.To.Metadata, q.To.Private
	if !fits(Plan(kind, plan), q.Seats) {
		return nil, false, host.ErrFull
	}
	r, err = t.openPlanned(directory.Placement{Room: plan, Planned: q.Planned}, q.Opener, q.To.Params)
	return r, true, err
}

// fits reports whether a room has places for more seats.
func fits(l directory.Room, seats []host.Booking) bool {
	for _, seat := range seats {
		if seat.Spectator {
			l.Spectators++
		} else {
			l.Players++
		}
	}
	return l.Players <= l.MaxPlayers && l.Spectators <= l.MaxSpectators
}

// reservedFor returns the seat that is held in a user's name, and that no move or client has taken up, or nil.
func (r *room) reservedFor(user string, spectator bool) *reservation {
	for _, held := range r.reserved {
		if held.User == user && held.Spectator == spectator && held.lapse != nil && held.taker == nil {
			return held
		}
	}
	return nil
}

func (r *room) unreserve(user string, spectator bool) {
	if held := r.reservedFor(user, spectator); held != nil {
		held.release()
	}
}

func (r *room) lacksSeatFor(b host.Booking) bool {
	return b.From == nil || r.reservedFor(b.User, b.Spectator) == nil
}

// hold makes a reservation for each seat. A move takes over those that are held for its players.
func (r *room) hold(seats []host.Booking) ([]*reservation, error) {
	holds := make([]*reservation, len(seats))
	var more []host.Booking
	for i, b := range seats {
		held := r.reservedFor(b.User, b.Spectator)
		twice := b.Lasting && slices.ContainsFunc(seats[:i], func(other host.Booking) bool { return other.User == b.User })
		switch {
		case twice && r.kind.OneSeat != host.ManySeats:
			return nil, host.ErrPlaying
		case held != nil && b.From == nil:
			return nil, errReserved
		case held != nil && !slices.Contains(holds, held):
			holds[i] = held
		default:
			more = append(more, b)
		}
	}
	if !fits(r.listing, more) {
		return nil, host.ErrFull
	}
	for i, b := range seats {
		if holds[i] == nil {
			holds[i] = r.newReservation(b)
		} else {
			holds[i].lapse.Stop()
			holds[i].Booking, holds[i].lapse = b, nil
		}
	}
	return holds, nil
}

func (r *room) newReservation(b host.Booking) *reservation {
	held := &reservation{Booking: b, room: r, key: NewID()}
	r.reserved = append(r.reserved, held)
	r.count(b.Spectator, 1)
	return held
}

func (held *reservation) join() host.Join {
	return host.Join{
		Key: held.key, User: held.User, Claims: held.Claims, Options: held.Options,
		Spectator: held.Spectator, Data: held.Data, From: held.From,
	}
}

// release gives the seat up and tells the game, unless its player has it or is about to.
func (held *reservation) release() {
	held.over = true
	if r := held.room; held.taker == nil && held.unlist() {
		r.count(held.Spectator, -1)
		r.runner.Submit(runner.Unreserve{Key: held.key})
		r.publish()
		r.review()
	}
}

// unlist reports false the second time.
func (held *reservation) unlist() bool {
	r := held.room
	at := slices.Index(r.reserved, held)
	if at < 0 {
		return false
	}
	r.reserved = slices.Delete(r.reserved, at, at+1)
	if held.lapse != nil {
		held.lapse.Stop()
	}
	return true
}

// reservationOf returns what is held for an arrival, or nil.
func (t *Table) reservationOf(a Arrival, id string) *reservation {
	r := t.rooms[id]
	switch {
	case r == nil:
		return nil
	case a.Mover == nil:
		return r.reservedFor(a.Join.User, a.Join.Spectator)
	}
	return a.Mover.held
}

// settleReservation has a seat that the room has welcomed count in its reservation's place.
func (s *seat) settleReservation() {
	held := s.held
	if held == nil {
		return
	}
	held.unlist()
	s.held, held.taker = nil, nil
}

// returnReservation keeps a seat held after a join that failed.
func (s *seat) returnReservation() {
	held := s.held
	s.held, held.taker = nil, nil
	if held.over {
		held.release()
	}
}

// releaseAll ends the reservations and moves of a room that has closed.
func (r *room) releaseAll(why *host.CloseError) {
	for _, held := range slices.Clone(r.reserved) {
		if held.move != nil {
			held.move.fail(why)
		}
		held.release()
	}
}
