package rooms

import (
	"context"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/internal/wire"
)

// maxVia is how many of the rooms that a player came through their seat remembers.
const maxVia = 8

var errNameLost = host.Errorf(wire.CloseRoomClosed, "the room has opened again on another server")

// Vouch adds to a room's order what only its server knows of the players who are to move. It
// returns whom a new room counts against: the payer, or the first of those players, or nobody.
func (t *Table) Vouch(order host.Order) (opener address.Client, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var seats map[string]*seat
	if r := t.rooms[order.Room]; r != nil {
		seats = r.seats
	}
	payer := seats[order.Payer]
	for i := range order.Seats {
		b := &order.Seats[i]
		if b.From == nil {
			continue
		}
		s := seats[b.From.Key]
		if s == nil {
			return opener, errMoverLeft
		}
		b.From.Node, b.From.Room = s.room.listing.Node, order.Room
		b.User, b.Guest, b.Lasting, b.Claims = s.user, s.guest, s.holder.lasting, maps.Clone(s.claims)
		b.Sole, b.Via = s.sole(), withRoom(s.holder.via, order.Room)
		if payer == nil {
			payer = s
		}
	}
	switch {
	case payer != nil:
		return payer.client, nil
	case order.Payer != "": // or else leaving would be a way round the limits
		return opener, errMoverLeft
	}
	return address.Client{Addr: order.Opener, Shared: !order.Opener.IsValid()}, nil
}

// withRoom returns a copy of a player's last rooms, which ends with one more.
func withRoom(via []string, room string) []string {
	via = append(slices.DeleteFunc(slices.Clone(via), func(id string) bool { return id == room }), room)
	return via[max(len(via)-maxVia, 0):]
}

// TakeBack holds a seat for a player in the room that they left, for a move that then failed. Its
// size and OnAdmit apply, and its lock does not. It fails unless the move is what ended their seat.
func (t *Table) TakeBack(ctx context.Context, b host.Booking) (host.Booked, error) {
	t.mu.Lock()
	spectator, moved := t.moved.get(b.From.Key)
	t.mu.Unlock()
	if !moved {
		return host.Booked{}, errMoverLeft
	}
	b.Spectator, b.Data, b.Back = spectator, nil, true
	order := host.Order{To: host.Destination{ID: b.From.Room, IgnoreLock: true}, Seats: []host.Booking{b}}
	return t.Book(ctx, Request{Order: order, Room: directory.Room{ID: b.From.Room}})
}

// Origins returns the newest seat here of each of the users that has one.
func (t *Table) Origins(users []string) map[string]host.Origin {
	t.mu.Lock()
	defer t.mu.Unlock()
	found := map[string]host.Origin{}
	for _, user := range users {
		for _, s := range t.users[user] {
			found[user] = host.Origin{Node: s.room.listing.Node, Room: s.room.listing.ID, Key: s.key}
		}
	}
	return found
}

// Present returns the users who have a seat in a room, which is nobody if it has closed.
func (t *Table) Present(room string) (users []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r := t.rooms[room]; r != nil {
		for _, s := range r.seats {
			users = append(users, s.user)
		}
	}
	return users
}

// Send has a room move some of its players, and waits for the outcome.
func (t *Table) Send(ctx context.Context, order host.Order) error {
	t.mu.Lock()
	r := t.rooms[order.Room]
	t.mu.Unlock()
	if r == nil {
		return errMoverLeft
	}
	outcome := make(chan error, 1)
	r.runner.Submit(runner.Send{Send: host.Send{To: order.To, Seats: order.Seats, Done: func(err error) { outcome <- err }}})
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
		return ErrStuck
	case <-r.gone:
	}
	select {
	case err := <-outcome:
		return err
	default:
		return r.runner.Ending()
	}
}

// LoseName closes a room whose name went to another while this server was out of touch.
// A room that can be stored stays, since it has its name by a lease that no other can take meanwhile.
func (t *Table) LoseName(id string) {
	t.mu.Lock()
	r := t.rooms[id]
	t.mu.Unlock()
	if r != nil && !t.Keeps(r.kind) && r.runner.Stop(errNameLost) {
		r.log.Warn("closed a room, because another server opened one of its name while this one was out of touch")
	}
}
