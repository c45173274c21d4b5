package travel

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/limits"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/internal/ticket"
	"github.com/umpire/umpire/internal/wire"
)

const (
	maxName  = 128              // bytes of a room's name
	bookTime = 20 * time.Second // for one order, with all its tries
	// maxTries is how many rooms or servers an order tries. After half of them, one for any room makes its own.
	maxTries = 16
	retryGap = 100 * time.Millisecond // in which a server that has just refused can tell the directory why
)

var (
	errNoDirectory = host.Errorf(wire.CloseUnavailable, "the servers cannot reach each other now; try again later")
	errNoServer    = host.Errorf(wire.CloseUnavailable, "no server can open another room now; try again later")
	errSameRoom    = &exchange.Error{Code: "already-there", Message: "the players are in that room already"}
)

// bookHere asks the server that has a room, or is to open it.
const bookHere exchange.Method[request, reply] = "rooms.bookHere"

type request struct {
	rooms.Request
	Claim directory.Request // that led here
}

type reply struct {
	Booked  host.Booked
	Refusal *exchange.Error
	Gone    bool // the room or its server has ended or is ending, so the directory may soon name another
}

// Book finds or makes a room on any server, and holds an order's seats in it. An error is an *exchange.Error.
func (a *Agent) Book(ctx context.Context, order host.Order) (host.Booked, error) {
	ctx, cancel := context.WithTimeout(ctx, bookTime)
	defer cancel()
	defer context.AfterFunc(a.ctx, cancel)()
	booked, err := a.book(ctx, order)
	if err != nil {
		return booked, failureOf(err)
	}
	return booked, nil
}

func (a *Agent) book(ctx context.Context, order host.Order) (host.Booked, error) {
	if err := check(order); err != nil {
		return host.Booked{}, err
	}
	opener, err := a.table.Vouch(order)
	if err != nil {
		return host.Booked{}, err
	}
	avoid := []string{order.Room}
	for try := 1; ; try++ {
		to, claim, err := a.place(ctx, order.To, avoid, try > maxTries/2)
		switch {
		case err != nil:
			return host.Booked{}, err
		case order.Moves() && to.Room.ID == order.Room:
			return host.Booked{}, errSameRoom
		}
		answer := a.askToBook(ctx, to.Node.ID, request{
			Request: rooms.Request{Order: order, Room: to.Room, Planned: to.Planned, Hold: claim.Hold, Opener: opener}, Claim: claim,
		})
		if answer.Refusal == nil {
			return answer.Booked, nil
		}
		// Only a room of their own can show that a refusal is about the players.
		passOver := order.To.Any && to.Room.ID != claim.Room.ID
		again := passOver || answer.Gone && (order.To.ID == "" || a.table.Keeps(a.types[to.Room.Type])) && pause(ctx, retryGap)
		if !again || try == maxTries {
			return host.Booked{}, answer.Refusal
		}
		avoid = append(avoid, to.Room.ID)
	}
}

func check(order host.Order) error {
	to := order.To
	switch {
	case (to.ID == "") == (to.Type == ""):
		return errors.New("a Destination needs either an ID or a Type")
	case to.ID != "" && (to.Name != "" || to.Any), to.Name != "" && to.Any:
		return errors.New("a Destination may have only one of ID, Name and Any")
	case to.Any && (len(to.Params) > 0 || to.Private):
		return errors.New("a Destination with Any takes neither Params nor Private, since a client may be the one to make its room")
	case len(to.Name) > maxName || !utf8.ValidString(to.Name) || strings.ContainsFunc(to.Name, unicode.IsControl):
		return fmt.Errorf("a room's Name must be text of at most %d bytes, with no control characters", maxName)
	}
	if err := limits.CheckFilter(to.Metadata); err != nil {
		return fmt.Errorf("a Destination's Metadata is held to a filter's limits: %s", err.Reason)
	}
	named := map[string]bool{}
	for _, seat := range order.Seats {
		if seat.From == nil && (seat.User == "" || seat.For <= 0 || named[seat.User]) {
			return fmt.Errorf("the Reservation for %q needs a User of its own, and a For that is not negative", seat.User)
		}
		named[seat.User] = true
	}
	return nil
}

// place asks the directory where a room is, or has it plan one.
func (a *Agent) place(ctx context.Context, want host.Destination, avoid []string, own bool) (to directory.Placement, claim directory.Request, err error) {
	if want.ID != "" {
		to, err = a.locate(ctx, want.ID)
		if !errors.Is(err, rooms.ErrNoRoom) {
			return to, claim, err
		}
		record, to, running, err := a.findStored(ctx, storage.RoomQuery{ID: want.ID})
		switch {
		case running || err != nil:
			return to, claim, err
		case record.Bytes == 0:
			return to, claim, rooms.ErrNoRoom
		}
		want = host.Destination{Type: record.Type, Name: record.Name}
	}
	kind, err := a.types.Named(want.Type)
	if err != nil {
		return to, claim, err
	}
	claim = directory.Request{
		// Unless any room will do, the plan is private: a client that was matched into it would open it with no parameters.
		Room:   rooms.Plan(kind, directory.Room{ID: rooms.NewID(), Invite: rooms.NewInvite(), Name: want.Name, Private: !want.Any, Metadata: want.Metadata}),
		Create: !want.Any || own, Avoid: avoid, Hold: rand.Text(), HoldFor: ticket.Life,
	}
	if want.Name != "" && a.table.Keeps(kind) {
		record, to, running, err := a.findStored(ctx, storage.RoomQuery{Key: storage.StoredRoom{Type: kind.Name, Name: want.Name}.Key()})
		switch {
		case running || err != nil && record.ID != "": // with the store down, the directory may yet know the room
			return to, claim, err
		case record.Bytes > 0:
			claim.Room.ID, claim.Room.Invite = record.ID, record.Invite
		}
	}
	if want.Name == "" {
		to, err = a.directory.Reserve(ctx, claim, false)
	} else {
		to, err = a.directory.ReserveName(ctx, claim)
	}
	switch {
	case errors.Is(err, directory.ErrNoCapacity):
		err = errNoServer
	case err != nil:
		err = errNoDirectory
	}
	return to, claim, err
}

func (a *Agent) locate(ctx context.Context, id string) (directory.Placement, error) {
	if room, here := a.table.Find(id, ""); here {
		return directory.Placement{Node: a.directory.Node(), Room: room}, nil
	}
	to, err := a.directory.Locate(ctx, id, "")
	switch {
	case errors.Is(err, directory.ErrNotFound):
		err = rooms.ErrNoRoom
	case err != nil:
		err = errNoDirectory
	}
	return to, err
}

func (a *Agent) askToBook(ctx context.Context, node string, q request) (answer reply) {
	var err error
	if node == a.exchange.Node() { // where claims need no encoding
		answer, err = a.bookHere(ctx, q)
	} else {
		answer, err = ask(ctx, a, bookHere, node, q)
	}
	if err != nil {
		return reply{Refusal: failureOf(err), Gone: errors.Is(err, errNoAnswer)}
	}
	return answer
}

func (a *Agent) bookHere(ctx context.Context, q request) (reply, error) {
	if !a.mayOpen(ctx, q) {
		return reply{Refusal: failureOf(errNoDirectory), Gone: true}, nil
	}
	booked, err := a.table.Book(ctx, q.Request)
	if err != nil {
		return reply{Refusal: failureOf(err), Gone: gone(err)}, nil
	}
	if booked.Created && !q.Moves() {
		a.directory.Flush(ctx) // so that every server can find the room by the id that the caller gets
	}
	return reply{Booked: booked}, nil
}

// mayOpen checks that a name's plan still stands. The question may have waited while this server was frozen.
func (a *Agent) mayOpen(ctx context.Context, q request) bool {
	if _, open := a.table.Find(q.Room.ID, ""); open || q.Room.Name == "" {
		return true
	}
	to, err := a.directory.ReserveName(ctx, q.Claim)
	return err == nil && to.Room.ID == q.Room.ID && to.Node.ID == a.exchange.Node()
}

func gone(err error) bool {
	why, ok := errors.AsType[*host.CloseError](err)
	return ok && (why == rooms.ErrNoRoom || why == rooms.ErrNoSpace || why == host.ErrShutdown || why.Code == wire.CloseRoomClosed)
}
