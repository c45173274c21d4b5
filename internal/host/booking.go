package host

import (
	"encoding/json"
	"net/netip"
	"time"

	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/ticket"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// MoveTime is how long the players of a move have to reach their new room.
	MoveTime = 10 * time.Second
	// HandOverTime is how much longer each then waits for their saves, while the database is out of reach.
	HandOverTime = 15 * time.Second
)

// ErrMoved ends the seat of a player who has taken one in another room.
var ErrMoved = &CloseError{Code: wire.CloseMoved, Reason: "you have moved to another room"}

// What a room asks of its own server. An error that has a code is fit to show to a player.
const (
	// Book finds or makes a room, and holds seats in it: all of them or none.
	Book exchange.Method[Order, Booked] = "rooms.book"
	// AwaitMove answers once each player of a move has arrived, or never will.
	AwaitMove exchange.Method[MoveID, Arrivals] = "rooms.await"
	// CancelMove fails a move, unless all its players have already connected.
	CancelMove exchange.Method[MoveID, struct{}] = "rooms.cancel"
)

// PlanParam names the parameter in which a queue tells a new room of its match.
const PlanParam = "matchmaking-plan"

// Values are a room's parameters or a seat's data, by name.
type Values map[string]json.RawMessage

// A Destination is a game.Destination, with its parameters encoded.
type Destination struct {
	ID, Type, Name      string
	Any                 bool
	Params              Values
	Metadata            map[string]string
	Private, IgnoreLock bool
}

// An Origin is the seat that a player is moving from.
type Origin struct{ Node, Room, Key string }

// A Booking asks for one seat to be held.
type Booking struct {
	User      string
	Spectator bool
	Data      Values
	For       time.Duration // unless it is for a move

	// The rest is for a move. The room gives the seat's key and its options, and its server adds what it knows.
	From    *Origin
	Options map[string]string
	Claims  ticket.Claims
	Guest   bool
	Lasting bool     // an account, or a guest who stays
	Via     []string // the last rooms that they have been in, ending with the old seat's
	Sole    bool     // the old seat is the user's one seat
	Back    bool     // it leads back to the room that a failed move began in
}

// An Order asks for a room, and for seats in it. Either all of them are for a move, or none is.
type Order struct {
	To    Destination
	Seats []Booking
	Room  string // that asks, if one does
	Payer string // the key of the seat there whose address a new room counts against, if any
	// Opener is the address that a new room counts against if no seat pays, or zero.
	Opener netip.Addr
}

// Moves reports whether the seats are for a move.
func (o Order) Moves() bool { return len(o.Seats) > 0 && o.Seats[0].From != nil }

// Booked is the room that an order led to.
type Booked struct {
	Node, URL              string
	ID, Type, Name, Invite string
	Created                bool
	Move                   string   // the id of the move, if it is one
	Tickets                []string // and one for each of its seats
}

// A MoveID names a move on the server that it leads to.
type MoveID struct{ Node, Move string }

// Arrivals is how a move ended.
type Arrivals struct {
	Arrived []bool          // for each of its seats
	Failure *exchange.Error // nil if all did
}

// A Reserve asks a room to expect some players: all of them or none. Its host has checked the room's size.
type Reserve struct {
	// Seats have no link. One whose key the room expects already is taken over by a move, which adds to its data.
	Seats      []Join
	IgnoreLock bool
	Matched    bool // matchmaking chose the room, so a private one refuses
	// Done is called at once, unless the game's code panics.
	Done func(refusal *CloseError)
}

// A Send asks a room to move some of its players, as if its own code had.
type Send struct {
	To    Destination
	Seats []Booking // with the key in From, and the new seat's Spectator and Data
	// Done is called on the room's goroutine, unless the room closes first.
	Done func(error)
}
