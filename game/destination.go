package game

import (
	"cmp"
	"errors"
	"maps"
	"time"

	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/host"
)

// defaultHold is how long a Reservation lasts unless it says.
const defaultHold = 30 * time.Second

// A Destination says which room server code wants, on any server of the cluster.
// Set ID or Type. With a Type and neither Name nor Any, it is a new room.
type Destination struct {
	// ID is that of a room which is open.
	ID string
	// Type is the name of a room type.
	Type string
	// Name finds the one room of the type that has it, or makes that room. It is text of up to 128 bytes.
	Name string
	// Any takes the fullest public room of the type that has the Metadata and admits everyone, or makes one.
	Any bool

	// These are for a room that is made. One that is found keeps its own. Any takes neither Params nor Private.
	Params   []Value
	Metadata map[string]string
	Private  bool

	// IgnoreLock holds seats even in a room that is locked, as to replace a player who left a match.
	IgnoreLock bool
}

// RoomInfo describes the room that a [Destination] led to.
type RoomInfo struct {
	ID, Type, Name, Invite string
	Created                bool // by this call
}

// A Reservation is a seat for a player who is to join by the room's id or invite, or to be moved there.
type Reservation struct {
	User      string // as in Applicant.User
	Spectator bool
	Data      []Value
	For       time.Duration // how long it is held; default 30 s
}

// OpenRoom finds or makes a room. It is [Room.Reserve] with no seats.
func (r *Room) OpenRoom(to Destination, then func(RoomInfo, error)) { r.Reserve(to, nil, then) }

// Reserve finds or makes a room, and holds seats in it: all of them or none. The room's size
// and lock are checked now and not again. Its OnAdmit runs when each player comes.
//
// Then runs before a later tick, if this room is still open. With nil, a failure is logged.
// A failure is an [Error] whose code says why, or the error that the room's Setup failed with.
// A room that a player's call makes counts against their address's limits.
func (r *Room) Reserve(to Destination, seats []Reservation, then func(RoomInfo, error)) {
	order, err := newOrder(to, seats)
	done := r.keepCallersSaves()
	r.book(order, err, func(booked host.Booked, err error) {
		done()
		if then != nil {
			then(infoOf(booked), err)
		} else if err != nil {
			r.Log().Warn("could not open a room or reserve its seats", "error", err)
		}
	})
}

// book places an order. If making it failed, then gets that error, likewise before a later tick.
func (r *Room) book(order host.Order, failed error, then func(host.Booked, error)) {
	if failed != nil {
		finish := r.chargeWork()
		r.host.Later(func() { finish(func() { then(host.Booked{}, failed) }) })
		return
	}
	order.Room = r.ID()
	if p := r.cause.player; p != nil && !p.Bot {
		order.Payer = p.core.Key
	}
	ask(r, host.Book, order, func(booked host.Booked, err error) { then(booked, explainFailure(err)) })
}

func (d Destination) encode() (host.Destination, error) {
	params, err := encodeValues(d.Params)
	return host.Destination{
		ID: d.ID, Type: d.Type, Name: d.Name, Any: d.Any,
		Params: params, Metadata: maps.Clone(d.Metadata), Private: d.Private, IgnoreLock: d.IgnoreLock,
	}, err
}

func newOrder(to Destination, seats []Reservation) (order host.Order, err error) {
	order.To, err = to.encode()
	for _, seat := range seats {
		data, dataErr := encodeValues(seat.Data)
		err = cmp.Or(err, dataErr)
		order.Seats = append(order.Seats, host.Booking{User: seat.User, Spectator: seat.Spectator, Data: data, For: cmp.Or(seat.For, defaultHold)})
	}
	return order, err
}

func infoOf(b host.Booked) RoomInfo {
	return RoomInfo{ID: b.ID, Type: b.Type, Name: b.Name, Invite: b.Invite, Created: b.Created}
}

// explainFailure makes an Error of a server's failure that has a code. Any other may hold secrets, and stays plain.
func explainFailure(err error) error {
	failure, ok := errors.AsType[*exchange.Error](err)
	switch {
	case errors.Is(err, exchange.ErrNoMethod):
		return &Error{Code: "unavailable", Message: "there is no server to make rooms; in a test, use gametest.Serve"}
	case ok && failure.Code != "":
		return &Error{Code: failure.Code, Message: failure.Message}
	}
	return err
}

func (internals) Order(to Destination, seats []Reservation, place func(host.Order) (host.Booked, error)) (RoomInfo, error) {
	order, err := newOrder(to, seats)
	if err != nil {
		return RoomInfo{}, err
	}
	booked, err := place(order)
	return infoOf(booked), explainFailure(err)
}
