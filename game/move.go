package game

import (
	"cmp"
	"errors"
	"slices"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

var (
	errMoving     = &Error{Code: "busy", Message: "a player is already on their way to another room"}
	errMoverLeft  = &Error{Code: "left", Message: "a player has left"}
	errClosing    = &Error{Code: "room-closed", Message: "the room is closing"}
	errNotOurs    = errors.New("a room can move only its own players")
	errMovedTwice = errors.New("a player is listed twice in one move")
)

// A Traveller is a player who is to move, and the seat that they will have.
type Traveller struct {
	Player    *Player
	Spectator bool
	Data      []Value
}

// Travellers lists players who are to move with the same data. Spectators stay spectators.
func Travellers(players []*Player, data ...Value) []Traveller {
	party := make([]Traveller, len(players))
	for i, p := range players {
		party[i] = Traveller{Player: p, Spectator: p.Spectator, Data: data}
	}
	return party
}

// A move is one party's way to another room.
type move struct {
	players []*Player
	booked  host.Booked // zero until the seats are held
}

func (m *move) id() host.MoveID { return host.MoveID{Node: m.booked.Node, Move: m.booked.Move} }

// Move is [Room.Move] for one player.
func (p *Player) Move(to Destination, then func(error), data ...Value) {
	p.room.Move(to, Travellers([]*Player{p}, data...), then)
}

// Moving reports whether the player is on their way to another room. In OnLeave, and
// afterwards, it reports whether that is why they left.
func (p *Player) Moving() bool {
	if why := p.core.Seat.Ending(); why != nil {
		return why.Code == wire.CloseMoved && why.Explains() // a client's own close has no reason
	}
	return p.move != nil
}

// Move sends players to another room, where they keep their User, Claims and Options.
// Their seats are held first, past that room's size, lock and OnAdmit, or in seats that were
// reserved for them. They play on here until all of them have connected there, which
// they have 10 s to do. Otherwise all stay. Bots are passed over.
//
// With saves, a player leaves here just before they are seated there. If that then fails,
// they are sent back, and join as a new Player with no data. [Room.Expected] lists them meanwhile.
//
// Then runs before a later tick, with nil once all have arrived, or with an error as for
// [Room.Reserve]. With nil, a failure is logged. [Room.Close] waits for it.
func (r *Room) Move(to Destination, party []Traveller, then func(error)) {
	destination, err := to.encode()
	var players []*Player
	var seats []host.Booking
	for _, t := range party {
		if t.Player.Bot {
			continue
		}
		data, dataErr := encodeValues(t.Data)
		err = cmp.Or(err, dataErr)
		players, seats = append(players, t.Player), append(seats, host.Booking{Spectator: t.Spectator, Data: data})
	}
	r.beginMove(players, host.Order{To: destination, Seats: seats}, err, then)
}

func (c controls) Send(s host.Send) {
	players := make([]*Player, len(s.Seats))
	for i, seat := range s.Seats {
		players[i] = c.playerOf(c.core.PlayerByKey(seat.From.Key))
		if players[i] == nil {
			s.Done(errMoverLeft)
			return
		}
	}
	c.beginMove(players, host.Order{To: s.To, Seats: s.Seats}, nil, s.Done)
}

// beginMove holds the seats, offers them to the clients, and waits to hear who arrived.
func (r *Room) beginMove(players []*Player, order host.Order, failed error, then func(error)) {
	m := new(move)
	failed = cmp.Or(failed, r.checkMovers(players))
	if failed == nil {
		m.players = players
	}
	for i, p := range m.players {
		p.move = m
		seat := &order.Seats[i]
		seat.User, seat.Options, seat.From = p.User, p.Options, &host.Origin{Key: p.core.Key}
	}
	r.moving += len(m.players)
	r.book(order, failed, func(booked host.Booked, err error) {
		if err != nil || len(m.players) == 0 {
			r.endMove(m, err, then)
			return
		}
		m.booked = booked
		if slices.ContainsFunc(m.players, (*Player).leaving) {
			r.cancelMove(m)
			r.endMove(m, errMoverLeft, then)
			return
		}
		for _, p := range m.players {
			p.offerMove()
		}
		ask(r, host.AwaitMove, m.id(), func(outcome host.Arrivals, err error) {
			for i, arrived := range outcome.Arrived {
				if arrived {
					r.courier.Dismiss(host.ErrMoved, m.players[i].core)
				}
			}
			if outcome.Failure != nil {
				err = outcome.Failure
			}
			r.endMove(m, explainFailure(err), then)
		})
	})
}

func (p *Player) leaving() bool { return p.core.Seat.Ended() }

func (r *Room) checkMovers(players []*Player) error {
	if r.closing != nil && r.Tick() > r.closingAt { // or else one move after another would keep it open
		return errClosing
	}
	for i, p := range players {
		switch {
		case p.room != r:
			return errNotOurs
		case slices.Contains(players[:i], p):
			return errMovedTwice
		case p.leaving():
			return errMoverLeft
		case p.move != nil:
			return errMoving
		}
	}
	return nil
}

// offerMove gives a player their ticket, if they have one. A client may get the same one twice.
func (p *Player) offerMove() {
	if p.move == nil || p.move.booked.Move == "" {
		return
	}
	to := &p.move.booked
	offer := &wire.Move{Type: to.Type, Room: to.ID, URL: to.URL, Ticket: to.Tickets[slices.Index(p.move.players, p)]}
	p.core.Seat.Notify(wire.JSON(wire.KindNotice, wire.Notice{Kind: "move", Move: offer}))
}

// abandonMove voids the tickets of a leaving player's party. Those of a room that has
// closed stay good, since its players have nowhere to stay.
func (p *Player) abandonMove() {
	if p.move != nil && p.move.booked.Move != "" && !p.Moving() && p.room.status.Closed == nil {
		p.room.cancelMove(p.move)
	}
}

func (r *Room) cancelMove(m *move) {
	ask(r, host.CancelMove, m.id(), func(struct{}, error) {}) // if it is not heard, the seats lapse
}

func (r *Room) endMove(m *move, err error, then func(error)) {
	r.moving -= len(m.players)
	for _, p := range m.players {
		p.move = nil
	}
	if then != nil {
		then(err)
	} else if err != nil {
		r.Log().Warn("a move failed", "error", err)
	}
}
